"""Finds copies of an image that were re-encoded, resized, mirrored or turned."""

from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor

import numpy as np
from numpy.typing import NDArray
from PIL import Image

from texsense.errors import TexsenseError
from texsense.features.cache import Vector
from texsense.features.extraction import Reader
from texsense.vision.backbones.machine import usable_cores
from texsense.vision.decoding import decode

SIDE = 24
_DECODED_SIDE = 128
# In grey levels. A frequency weaker than this is mostly rounding, and counts for less.
_NOISE_FLOOR = 0.1
# Different photos of one material stay under 0.45, and most copies are over 0.95.
_ALIKE = 0.7
_MOST_THREADS = 8
_BLOCK = 1024

_WINDOW = np.outer(*[np.hanning(SIDE + 2)[1:-1]] * 2)


def fingerprint(content: bytes) -> Vector:
    """A tiny grey picture with its spectrum evened out, so that a dot product compares phases.

    Two photos of one stripe, or under one lamp, share a few strong frequencies. Only a copy
    shares them all.
    """
    image = decode(content, min_side=_DECODED_SIDE).image.convert("F")
    grey = np.asarray(image.resize((SIDE, SIDE), Image.Resampling.LANCZOS), np.float64)
    spectrum = np.fft.rfft2((grey - grey.mean()) * _WINDOW, norm="ortho")
    even = np.fft.irfft2(spectrum / (np.abs(spectrum) + _NOISE_FLOOR), grey.shape).ravel()
    # A flat image has no pattern to compare, and matches nothing.
    return (even / max(float(np.linalg.norm(even)), 0.01)).astype(np.float32)


class Fingerprinter:
    """A describer for the feature cache."""

    cache_key = "fingerprint-1"

    @property
    def order(self) -> dict[str, str]:
        return {"kind": "fingerprint"}

    def embed_all(self, sources: Sequence[Reader], /) -> Iterator[Vector | TexsenseError]:
        def attempt(read: Reader) -> Vector | TexsenseError:
            try:
                return fingerprint(read())
            except TexsenseError as error:
                return error

        with ThreadPoolExecutor(min(usable_cores(), _MOST_THREADS)) as threads:
            yield from threads.map(attempt, sources)


def near_duplicates(prints: NDArray[np.float32]) -> Iterator[tuple[int, NDArray[np.intp]]]:
    """Each row that has copies among the earlier rows, with those rows."""
    for start in range(0, len(prints), _BLOCK):
        block = prints[start : start + _BLOCK].reshape(-1, SIDE, SIDE)
        earlier = prints[: start + len(block)]
        alike = np.zeros((len(block), len(earlier)), bool)
        for face in (block, block[:, :, ::-1]):
            for turns in range(4):
                alike |= np.rot90(face, turns, (1, 2)).reshape(len(block), -1) @ earlier.T > _ALIKE
        for row, matches in enumerate(alike, start):
            if len(twins := np.flatnonzero(matches[:row])):
                yield row, twins
