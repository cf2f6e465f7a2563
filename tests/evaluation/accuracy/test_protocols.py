from collections import Counter
from contextlib import suppress
from dataclasses import replace
from itertools import product
from typing import get_args

import pytest

from texsense.classifiers.examples import Example, TrainingSet
from texsense.classifiers.layouts import known_data_set, split_in
from texsense.classifiers.samples import samples_in
from texsense.errors import BadInput
from texsense.evaluation.accuracy.options import Options, Protocol
from texsense.evaluation.accuracy.protocols import make_plan
from texsense.evaluation.accuracy.subset import subset_of

KTH = {"aluminium_foil": 15, "cork": 16, "wool": 22}
FMD = "fabric foliage glass leather metal paper plastic stone water wood"
SOILS = "Alluvial Arid Black Laterite Mountain Red Yellow"


def examples_of(files):
    labels = {file: file.split("/")[file.startswith(("train/", "test/", "val/"))] for file in files}
    samples = samples_in(labels)
    return [
        Example(
            file, label, file, bytes, samples[file], split_in(file, label), samples[file] or file
        )
        for file, label in labels.items()
    ]


def plan_for(examples, lists=(), **options):
    layout = known_data_set({example.label for example in examples})
    images = TrainingSet("path", "", layout=layout, listed_splits=list(lists))
    return make_plan(images, examples, Options(**options))


def sizes(plan):
    return [(len(each.fold.train), len(each.fold.test)) for each in plan.rounds]


def kth(top=lambda shot: ""):
    return examples_of(
        f"{top(shot)}{label}/{number}{sample}-scale_{shot}_im_1_col.png"
        for (label, number), sample, shot in product(KTH.items(), "abcd", range(6))
    )


def flat(labels, each, top=""):
    return [f"{top}{label}/{top[:2]}{n}.png" for label in labels for n in range(each)]


@pytest.mark.parametrize("top", [lambda _: "", lambda shot: "train/" if shot % 3 else "test/"])
def test_no_option_puts_a_sample_of_kth_on_both_sides(top):
    planned = 0
    for protocol, folds, repeats, subset in product(
        get_args(Protocol), (None, 2, 5, 100), (None, 2), (None, 3, 8)
    ):
        examples = subset_of(kth(top), subset, 0) if subset else kth(top)
        with suppress(BadInput):
            plan = plan_for(examples, protocol=protocol, folds=folds, repeats=repeats)
            planned += 1
            for each in plan.rounds:
                train, test = ({examples[r].file.split("/")[-1][:3] for r in s} for s in each.fold)
                assert not train & test
    assert planned > 120


def test_kth_tests_each_sample_in_turn_or_trains_on_each():
    examples = kth()
    for folds in (None, 4, 5, 10):
        plan = plan_for(examples, folds=folds)
        held = [{examples[row].sample[-1] for row in each.fold.test} for each in plan.rounds]
        assert (plan.protocol, held) == ("kth-tips2b", [{"a"}, {"b"}, {"c"}, {"d"}])
    assert "not 10 folds" in plan.notes[0]
    one = plan_for(examples, protocol="kth-one-sample")
    assert sizes(one) == [(18, 54)] * 4
    assert "none to validate on" in one.notes[0]


def test_a_random_split_of_kth_into_folders_is_refused():
    with pytest.raises(BadInput, match="The split leaks"):
        plan_for(kth(lambda shot: "train/" if shot % 3 else "test/"))


def test_fmd_has_ten_folds_and_the_papers_repeats_by_name():
    examples = examples_of(flat(FMD.split(), 10))
    assert sizes(plan_for(examples)) == [(90, 10)] * 10
    assert sizes(plan_for(examples, folds=5)) == [(80, 20)] * 5
    assert sizes(plan_for(examples, protocol="fmd")) == [(90, 10)] * 100
    halves = plan_for(examples, protocol="fmd-halves")
    assert sizes(halves) == [(50, 50)] * 10
    assert len({tuple(each.fold.test) for each in halves.rounds}) == 10


def test_gtos_mobile_keeps_its_own_split_when_folds_are_asked_for():
    labels = ["large_limestone", "painting_turf", "sand"]
    examples = examples_of(flat(labels, 6, "train/") + flat(labels, 2, "test/"))
    plan = plan_for(examples, folds=5)
    assert (plan.protocol, sizes(plan)) == ("gtos-mobile", [(18, 6)])
    assert "frames of videos" in " ".join(plan_for(examples, protocol="folds").notes)


def test_soil_is_tested_on_its_own_split_or_on_a_seventh():
    labels = [f"{soil}_Soil" for soil in SOILS.split()]
    split = flat(labels, 4, "train/") + flat(labels, 1, "val/") + flat(labels, 2, "test/")
    for files, expected in (split, (35, 14)), (flat(labels, 7), (42, 7)):
        plan = plan_for(examples_of(files))
        assert (plan.protocol, sizes(plan)) == ("soil", [expected])


def test_a_given_split_loses_training_copies_of_its_test_images():
    examples = examples_of(flat("ab", 3, "train/") + flat("ab", 1, "val/"))
    examples[0] = replace(examples[0], unit=examples[-2].unit)
    plan = plan_for(examples, repeats=2)
    assert [each.fold.train.tolist() for each in plan.rounds] == [[1, 2, 3, 4, 5]] * 2
    assert [(each.seed, each.split) for each in plan.rounds] == [(0, 0), (1, 0)]
    assert "1 training image" in plan.notes[0]


def test_a_class_of_one_sample_is_trained_on_and_named_or_refused():
    alone = ["c/s/1.png", "c/s/2.png"]
    plan = plan_for(examples_of(flat("ab", 5) + alone))
    assert sizes(plan) == [(10, 2)] * 5
    assert "'c' was trained on but never tested" in plan.notes[0]
    with pytest.raises(BadInput, match="only one sample of 'c'"):
        plan_for(examples_of(flat("a", 5) + alone))
    with pytest.raises(BadInput, match="needs train and test folders"):
        plan_for(examples_of(flat("ab", 5)), protocol="dtd")


def test_one_subfolder_called_test_is_no_split():
    assert plan_for(examples_of([*flat("ab", 5), "a/test/1.png"])).protocol == "folds"


def test_a_subset_draws_evenly_on_samples_and_splits():
    assert set(Counter(example.sample for example in subset_of(kth(), 8, 0)).values()) == {2}
    split = examples_of(flat("ab", 50, "train/") + flat("ab", 2, "test/"))
    assert set(Counter((e.label, e.split) for e in subset_of(split, 4, 0)).values()) == {2}
