"""Every part that works on arrays alone. A recipe names one by its `kind`."""

from texsense.vision.heads.mlp import Mlp
from texsense.vision.parts import Encoder, Head, ImageDescriptor, Reducer

IMAGE_DESCRIPTORS: list[type[ImageDescriptor]] = []

ENCODERS: list[type[Encoder]] = []

REDUCERS: list[type[Reducer]] = []

HEADS: list[type[Head]] = [
    Mlp,
]
