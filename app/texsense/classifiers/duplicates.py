"""Finds copies of an image that were re-encoded, resized, mirrored or turned."""

import os
from collections.abc import Callable, Iterator, Mapping
from concurrent.futures import ThreadPoolExecutor

import numpy as np
from numpy.typing import NDArray
from PIL import Image

from texsense.errors import TexsenseError
from texsense.features.cache import Vector, read_features, write_features
from texsense.features.extraction import Reader
from texsense.runtime.database import Database, in_batches
from texsense.vision.decoding import decode

_CACHE_KEY = "fingerprint-1"
SIDE = 24
_DECODED_SIDE = 128
# In grey levels. A frequency weaker than this is mostly rounding, and counts for less.
_NOISE_FLOOR = 0.1
# Different photos of one material stay under 0.45, and most copies are over 0.95.
_ALIKE = 0.7
_BATCH = 64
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


def fingerprints(
    database: Database, readers: Mapping[str, Reader], on_progress: Callable[[int, int], None]
) -> dict[str, Vector | TexsenseError]:
    """By digest, through the feature cache."""

    def attempt(digest: str) -> Vector | TexsenseError:
        try:
            return fingerprint(readers[digest]())
        except TexsenseError as error:
            return error

    with database.read() as connection:
        found: dict[str, Vector | TexsenseError] = {
            **read_features(connection, _CACHE_KEY, readers)
        }
    missing = [digest for digest in readers if digest not in found]
    with ThreadPoolExecutor(min(os.cpu_count() or 1, 8)) as threads:
        for batch in in_batches(missing, _BATCH):
            on_progress(len(found), len(readers))
            fresh = dict(zip(batch, threads.map(attempt, batch), strict=True))
            found |= fresh
            usable = {key: each for key, each in fresh.items() if isinstance(each, np.ndarray)}
            with database.write() as connection:
                write_features(connection, _CACHE_KEY, usable)
    return found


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
