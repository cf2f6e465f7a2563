"""Corrected files, and other people's files that look like them."""

import random

import pytest

from tests.ratings.samples import ANSWERS, MEANS, add_images, load, means, wide
from texsense.errors import Conflict
from texsense.ratings.exporting import export_to_path
from texsense.ratings.history import undo_import

OAK = ("wood/oak.png", "contrast")
FLIPPED = [(r, i, 10 - c, d) for r, i, c, d in ANSWERS]
OTHER_LAB = [(r, i, c + 1, d - 1) for r, i, c, d in ANSWERS]
FIRST = wide().replace("r1,", "001,").replace("r2,", "002,")
VERSIONS = {
    "flipped": wide(FLIPPED).replace("r1,", "001,").replace("r2,", "002,"),
    "one rater regrouped": FIRST.replace("002,art", "002,non-art"),
    "all regrouped": FIRST.replace(",art", ",non-art"),
    "zeros lost": FIRST.replace("001,", "1,").replace("002,", "2,"),
    "image renamed": FIRST.replace("ash", "elm"),
    "rater removed": FIRST[: FIRST.index("002,")],
    "cell emptied": FIRST.replace(",8,7", ",,7"),
}


@pytest.fixture
def stocked(stocked, tmp_path):
    return add_images(stocked, tmp_path, ["elm.png", "fir.png"], collection="more")


def state(library):
    return [means(library, group) for group in ("all", "art", "non-art")]


def rated(*rows):
    return "rater,group,image,contrast\n" + "".join(f"{r},art,{i},{c}\n" for r, i, c in rows)


@pytest.mark.parametrize("name", ["lab.csv", "lab_corrected.csv"])
def test_a_new_version_leaves_what_it_would_alone(stocked, name):
    for change, version in VERSIONS.items():
        alone = load(stocked, version)
        expected = state(stocked)
        undo_import(stocked, alone.import_id)
        first = load(stocked, FIRST, "lab.csv")
        before = state(stocked)
        with pytest.raises(Conflict, match=r"--replace.*--study"):
            load(stocked, version, name)
        second = load(stocked, version, name, replace=True)
        assert (second.study, state(stocked)) == ("lab", expected), change
        assert load(stocked, version, name).import_id is None
        undo_import(stocked, second.import_id)
        assert state(stocked) == before, change
        undo_import(stocked, first.import_id)


def test_a_version_withdraws_what_the_one_before_added(stocked):
    load(stocked, wide())
    load(stocked, wide([*ANSWERS, ("r3", "oak", 1, 1), ("r1", "oak", 2, 2)]))
    with pytest.raises(Conflict, match=r"lacks 4 answers.*'r3'"):
        load(stocked, wide())
    assert (load(stocked, wide(), replace=True).withdrawn, means(stocked)) == (4, MEANS)


def test_raters_under_new_ids_are_known_by_their_answers(stocked):
    more = [("r1", i, c, 5) for c, i in enumerate(["oak", "ash", "007", "elm", "fir"], 1)]
    load(stocked, wide(more))
    with pytest.raises(Conflict):
        load(stocked, wide(more).replace("r1", "anonymous"))


def test_other_raters_groups_and_images_add_under_one_name(stocked):
    load(stocked, rated(("r1", "oak", 7), ("r1", "ash", 2)), "data.csv")
    load(stocked, rated(("r2", "oak", 7), ("r2", "ash", 2)), "data.csv")
    load(stocked, rated(("r1", "elm", 7), ("r1", "fir", 2)), "data.csv")
    load(stocked, rated(("r1", "oak", 7), ("r1", "ash", 3)).replace("art", "non-art"), "data.csv")
    fixed = load(stocked, rated(("r2", "oak", 4)), "data.csv", replace=True)
    assert (fixed.replaced, fixed.withdrawn) == (1, 1)
    assert list(means(stocked).values()).count((2.5, 2)) == 1
    assert (means(stocked)[OAK], len(means(stocked))) == ((6, 3), 4)


def test_a_few_corrected_rows_leave_the_rest(stocked):
    load(stocked, wide())
    load(stocked, rated(("r1", "oak", 2)), "fixes.csv", replace=True)
    assert means(stocked) == MEANS | {OAK: (5, 2)}


def test_one_groups_export_withdraws_no_other(stocked, tmp_path):
    load(stocked, VERSIONS["one rater regrouped"])
    export_to_path(stocked, path := tmp_path / "pilot.csv", group="art")
    assert load(stocked, path.read_bytes()).import_id is None


def test_replace_asks_which_of_several_studies(stocked):
    load(stocked, wide(), "tokyo.csv")
    load(stocked, wide(OTHER_LAB), "oslo.csv")
    with pytest.raises(Conflict, match=r"'oslo', 'tokyo'.*--study"):
        load(stocked, wide(FLIPPED), "fixed.csv", replace=True)
    assert load(stocked, wide(FLIPPED), "tokyo.csv", replace=True).study == "tokyo"


def test_a_newcomer_does_not_replace_another_labs_rater(stocked):
    load(stocked, wide(), "tokyo.csv")
    load(stocked, wide([*OTHER_LAB, ("r3", "oak", 1, 1)]), "oslo.csv")
    summary = load(stocked, wide([*FLIPPED, ("r3", "oak", 9, 9)]), "tokyo.csv", replace=True)
    assert (summary.study, summary.added, means(stocked)[OAK][1]) == ("tokyo", 2, 6)


def test_a_copy_filed_as_other_people_is_pointed_out(stocked):
    load(stocked, wide())
    assert "counts both" in load(stocked, wide(), study="twins").notes[-1]


@pytest.mark.parametrize("replace", [False, True])
def test_one_equal_answer_does_not_merge_two_labs(stocked, replace):
    load(stocked, rated(("P1", "oak", 7), ("P1", "elm", 2)), "tokyo.csv")
    oslo = rated(("P1", "oak", 7), ("P1", "ash", 3), ("P1", "fir", 4), ("P3", "oak", 1))
    with pytest.raises(Conflict, match="--study 'tokyo'") as refusal:
        load(stocked, oslo, "oslo.csv", replace=replace)
    assert refusal.value.field == "study"
    load(stocked, oslo, "oslo.csv", study="oslo")
    assert load(stocked, oslo, "oslo.csv", replace=replace).import_id is None
    assert means(stocked)[OAK] == (5, 3)


def test_any_order_of_undos_leaves_the_latest_remaining_version(stocked):
    rng = random.Random(0)
    for _ in range(6):
        remaining = {}
        for value in rng.sample(range(1, 10), 5):
            images = ["oak", *rng.sample(["ash", "elm", "fir"], rng.randint(0, 3))]
            summary = load(stocked, rated(*(("r1", i, value) for i in images)), replace=True)
            remaining[summary.import_id] = [(value, 1)] * len(images)
        for import_id in rng.sample(list(remaining), 5):
            undo_import(stocked, import_id)
            del remaining[import_id]
            assert list(means(stocked).values()) == [[], *remaining.values()][-1]
