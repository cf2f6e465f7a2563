from typing import Protocol

import numpy as np
from numpy.typing import NDArray

Pixels = NDArray[np.uint8]
Features = NDArray[np.float32]


class Runtime(Protocol):
    """A loaded network. `run` is thread-safe and takes a batch of any size."""

    def run(self, batch: Pixels) -> Features: ...
