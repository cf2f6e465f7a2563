"""Every part that works on arrays alone. A recipe names one by its `kind`."""

from texsense.vision.descriptors.glcm import Glcm
from texsense.vision.descriptors.hog import Hog
from texsense.vision.descriptors.lbp import Lbp
from texsense.vision.heads.mlp import Mlp
from texsense.vision.parts import Encoder, Head, ImageDescriptor, Reducer

IMAGE_DESCRIPTORS: list[type[ImageDescriptor]] = [
    Glcm,
    Hog,
    Lbp,
]

ENCODERS: list[type[Encoder]] = []

REDUCERS: list[type[Reducer]] = []

HEADS: list[type[Head]] = [
    Mlp,
]
