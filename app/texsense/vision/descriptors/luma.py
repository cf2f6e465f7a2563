import numpy as np
from numpy.typing import NDArray
from PIL import Image


def luma(pixels: NDArray[np.uint8]) -> NDArray[np.uint8]:
    """RGB to grey levels, by ITU-R 601. A grey image keeps its levels exactly."""
    return np.asarray(Image.fromarray(pixels).convert("L"))
