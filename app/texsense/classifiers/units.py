"""Joins samples, copies and frames into the units that a split must keep whole."""

from collections import defaultdict
from collections.abc import Callable, Mapping
from dataclasses import replace

import numpy as np

from texsense.classifiers.duplicates import Fingerprinter, near_duplicates
from texsense.classifiers.examples import Example, TrainingSet
from texsense.classifiers.frames import filming_order, overlapping_frames
from texsense.classifiers.layouts import KTH
from texsense.errors import TexsenseError
from texsense.features.cache import Vector
from texsense.features.extraction import extract_features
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

    def join(self, first: str, second: str) -> bool:
        """Whether they were apart."""
        lower, higher = sorted((self.find(first), self.find(second)))
        self._parents[higher] = lower
        return lower != higher


def assign_units(
    database: Database, images: TrainingSet, on_progress: Callable[[int, int], None]
) -> None:
    """Images that can't be decoded move to `images.skipped`."""
    readers = {digest: example.read for digest, example in images.examples.items()}
    found = dict(extract_features(database, Fingerprinter(), readers, on_progress))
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
    copies = frames = 0
    for done, prints in enumerate(by_class.values()):
        on_progress(done, len(by_class))
        copies += _join_copies(unions, prints)
        frames += _join_frames(unions, prints, images.examples)
    if copies:
        images.notes.append(
            f"Found {counted(copies, 'near-duplicate')}. Copies stay on one side of every split."
        )
    if frames:
        images.notes.append(
            f"Found {counted(frames, 'image')} overlapping the one before, as a video's frames "
            "do. They stay on one side of every split."
        )
    for digest, example in images.examples.items():
        images.examples[digest] = replace(example, unit=unions.find(digest))


def _join_copies(unions: _Unions, prints: Mapping[str, Vector]) -> int:
    digests = list(prints)
    return sum(
        max(unions.join(digests[row], digests[twin]) for twin in twins)
        for row, twins in near_duplicates(np.stack(list(prints.values())))
    )


def _join_frames(
    unions: _Unions, prints: Mapping[str, Vector], examples: Mapping[str, Example]
) -> int:
    """Among images of no known sample: where samples are named, frames lie within them."""
    loose = [digest for digest in prints if not examples[digest].sample]
    if not loose:
        return 0
    loose.sort(key=lambda digest: filming_order(examples[digest].file))
    pairs = overlapping_frames(np.stack([prints[digest] for digest in loose]))
    return sum(unions.join(loose[first], loose[second]) for first, second in pairs)
