"""Joins samples and copies into the units that a split must keep whole."""

from collections import defaultdict
from collections.abc import Callable
from dataclasses import replace

import numpy as np

from texsense.classifiers.duplicates import fingerprints, near_duplicates
from texsense.classifiers.examples import TrainingSet
from texsense.classifiers.layouts import KTH
from texsense.errors import TexsenseError
from texsense.features.cache import Vector
from texsense.ratings.wording import counted
from texsense.runtime.database import Database

_STRAY_SHARE = 0.05
_SAMPLES_LOST = (
    "These are the classes of KTH-TIPS2-b, which shows each physical sample 108 times, but "
    "nothing tells which sample an image is of. Each class counts as a single sample."
)


class _Unions:
    def __init__(self) -> None:
        self._parents: dict[str, str] = {}

    def find(self, key: str) -> str:
        while (parent := self._parents.get(key, key)) != key:
            self._parents[key] = self._parents.get(parent, parent)
            key = parent
        return key

    def join(self, first: str, second: str) -> None:
        lower, higher = sorted((self.find(first), self.find(second)))
        self._parents[higher] = lower


def assign_units(
    database: Database, images: TrainingSet, on_progress: Callable[[int, int], None]
) -> None:
    """Images that can't be decoded move to `images.skipped`."""
    readers = {digest: example.read for digest, example in images.examples.items()}
    found = fingerprints(database, readers, on_progress)
    by_class: dict[str, dict[str, Vector]] = defaultdict(dict)
    for digest in readers:
        if isinstance(result := found[digest], TexsenseError):
            images.skip(images.examples.pop(digest).file, result.cause)
        else:
            by_class[images.examples[digest].label][digest] = result

    unions = _Unions()
    for digest, sample in images.sampled:
        unions.join(digest, f"sample {sample}")
    unsampled = sum(not example.sample for example in images.examples.values())
    if images.layout == KTH and unsampled > len(images.examples) * _STRAY_SHARE:
        images.notes.append(_SAMPLES_LOST)
        for digest, example in images.examples.items():
            unions.join(digest, f"class {example.label}")

    # A copy under another label can't raise a score, so only classmates are compared.
    joined = 0
    for done, prints in enumerate(by_class.values()):
        on_progress(done, len(by_class))
        digests = list(prints)
        for row, twins in near_duplicates(np.stack(list(prints.values()))):
            units = {unions.find(digests[each]) for each in (row, *twins)}
            joined += len(units) > 1
            for unit in units:
                unions.join(digests[row], unit)
    if joined:
        images.notes.append(
            f"Found {counted(joined, 'near-duplicate')}. Copies stay on one side of every split."
        )
    for digest, example in images.examples.items():
        images.examples[digest] = replace(example, unit=unions.find(digest))
