"""Plain statistics of an image, taken at one fixed size so that its pixel count doesn't matter."""

from texsense.vision.measures.vector import MEASURE_NAMES, MEASURES_VERSION, measure

__all__ = ["MEASURES_VERSION", "MEASURE_NAMES", "measure"]
