"""Splits that come with the data: by folder, by table, by lists of files, or by sample."""

from collections import defaultdict
from collections.abc import Mapping, Sequence

import numpy as np

from texsense.classifiers.examples import Example, listed_name
from texsense.classifiers.layouts import Split
from texsense.classifiers.splits import Fold
from texsense.errors import BadInput
from texsense.ratings.wording import listed, quoted


def given_splits(examples: Sequence[Example], lists: Sequence[Mapping[str, Split]]) -> list[Fold]:
    """Validation images are trained on, unless there is no other test set."""
    marks = [[each.get(listed_name(e.file), "unlisted") for e in examples] for each in lists]
    folds = []
    for marked in map(np.array, marks or [[example.split or "train" for example in examples]]):
        tested = marked == ("test" if "test" in marked else "validation")
        folds.append(Fold(np.flatnonzero(~tested & (marked != "unlisted")), np.flatnonzero(tested)))
    return [fold for fold in folds if len(fold.train) and len(fold.test)]


def sample_splits(examples: Sequence[Example]) -> list[Fold]:
    """Tests each sample in turn, if every class has samples of the same names."""
    names = [(example.sample or "").rpartition("/")[2] for example in examples]
    by_class = defaultdict(set)
    for example, name in zip(examples, names, strict=True):
        by_class[example.label].add(name)
    usual = set(names)
    if "" in usual or len(usual) < 2 or any(each != usual for each in by_class.values()):
        return []
    held = (np.array(names) == name for name in sorted(usual))
    return [Fold(np.flatnonzero(~tested), np.flatnonzero(tested)) for tested in held]


def without_leaks(examples: Sequence[Example], fold: Fold) -> Fold:
    """Drops the training images that share a unit with the test set, which stays as it is."""
    tested = {examples[row].unit for row in fold.test}
    train = fold.train[[examples[row].unit not in tested for row in fold.train]]

    def classes(rows: np.ndarray) -> set[str]:
        return {examples[row].label for row in rows}

    if lost := classes(fold.train) - classes(train):
        cause = (
            f"The split leaks: every training image of {_named(lost)} shows a sample that is "
            "also tested, or is a copy of a test image. Its score would mean nothing."
        )
    elif unknown := classes(fold.test) - classes(train):
        cause = f"The split tests {_named(unknown)} with no image of it to train on."
    elif len(classes(train)) < 2:
        cause = "The split trains on a single class."
    else:
        return Fold(train, fold.test)
    mend = "Mend the split, or choose the protocol 'folds', which keeps samples together."
    raise BadInput(cause, field="protocol", mend=mend)


def _named(labels: set[str]) -> str:
    return listed([quoted(label) for label in sorted(labels)])
