"""Stands in for a decoder that crashes: an image 13 pixels wide kills the process that opens it."""

import os
import signal

from PIL import Image

_open = Image.open


def open_or_die(*args, **options):
    image = _open(*args, **options)
    if image.width == 13:
        os.kill(os.getpid(), signal.SIGKILL)
    return image


Image.open = open_or_die
