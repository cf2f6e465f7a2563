"""The image measures that every texture gets on import."""

from texsense.vision.measures import MEASURES_VERSION

MEASURES = f"measures-{MEASURES_VERSION}"
# Images are decoded no smaller than this for measures, and so for thumbnails.
MEASURED_SIDE = 384
