from collections import Counter

import numpy as np
from hypothesis import given, settings
from hypothesis import strategies as st

from texsense.classifiers.splits import make_folds, untested_classes

ROWS = st.lists(st.tuples(st.sampled_from("abcd"), st.integers(0, 11)), max_size=40)


@settings(max_examples=150)
@given(ROWS, st.booleans(), st.integers(2, 6), st.integers(0, 3))
def test_no_unit_is_parted_and_every_fold_trains_on_every_class(rows, shared, count, seed):
    labels = [label for label, _ in rows]
    units = [unit if shared else (label, unit) for label, unit in rows]
    folds = make_folds(labels, units, count, seed)
    tested = [row for fold in folds for row in fold.test]
    assert len(folds) <= count
    assert len(tested) == len(set(tested))
    for train, test in folds:
        assert len(test)
        assert sorted([*train, *test]) == list(range(len(rows)))
        assert not {units[row] for row in train} & {units[row] for row in test}
        assert {labels[row] for row in train} == set(labels)
    if not shared:
        alone = [label for label, n in Counter(label for label, _ in set(rows)).items() if n == 1]
        assert untested_classes(labels, folds) == sorted(alone)
        assert len(tested) == sum(label not in alone for label in labels)


def test_single_images_are_dealt_evenly_and_differently_for_each_seed():
    labels = np.repeat(list("abc"), [23, 7, 50]).tolist()
    folds = make_folds(labels, range(80), 5)
    assert [len(fold.test) for fold in folds] == [16] * 5
    for label in "abc":
        counts = [sum(labels[row] == label for row in fold.test) for fold in folds]
        assert max(counts) - min(counts) <= 1
    assert folds[0].test.tolist() == make_folds(labels, range(80), 5)[0].test.tolist()
    assert folds[0].test.tolist() != make_folds(labels, range(80), 5, seed=1)[0].test.tolist()


def test_there_are_no_more_folds_than_samples_and_none_for_single_samples():
    labels = list("aaaaaabbbbbb")
    assert len(make_folds(labels, [row // 2 for row in range(12)], 5)) == 3
    assert make_folds(labels, labels, 5) == []
