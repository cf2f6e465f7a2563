from concurrent.futures import ThreadPoolExecutor

import pytest

from tests.ratings.samples import (
    ANSWERS,
    MEANS,
    add_images,
    attributes_of,
    load,
    means,
    table,
    wide,
)
from texsense.errors import BadInput, Conflict
from texsense.ratings.history import list_imports
from texsense.runtime.database import current_revision

OAK = ("wood/oak.png", "contrast")
CORRECTED = [("r1", "oak", 2, 9), *ANSWERS[1:]]
OTHER_LAB = [(r, i, c + 1, d - 1) for r, i, c, d in ANSWERS]


def counts(summary):
    return summary.study, summary.added, summary.replaced, summary.unchanged


def revision(library):
    with library.database.read() as connection:
        return current_revision(connection)


def test_repeating_changes_nothing_under_any_name_or_layout(stocked):
    first = load(stocked, wide())
    assert (counts(first), first.raters, first.textures) == (("pilot", 12, 0, 0), 2, 3)
    before = revision(stocked)
    long = table(
        "rater,image,attribute,rating", "{r},{i},feature_density,{d}\n{r},{i},contrast,{c}"
    )
    zero_based = wide([(r, i, c - 1, d - 1) for r, i, c, d in ANSWERS])
    assert counts(load(stocked, wide())) == ("pilot", 0, 0, 12)
    assert counts(load(stocked, long, "long.csv", group="art")) == ("pilot", 0, 0, 12)
    assert counts(load(stocked, zero_based, "zero.csv", scale="0-8")) == ("pilot", 0, 0, 12)
    assert (means(stocked), revision(stocked), len(list_imports(stocked))) == (MEANS, before, 1)


def test_a_corrected_copy_needs_replace_or_another_study(stocked):
    load(stocked, wide())
    with pytest.raises(Conflict, match=r"line 2, contrast was 6 and is now 2.*--replace.*--study"):
        load(stocked, wide(CORRECTED), "final.csv")
    assert means(stocked) == MEANS
    assert counts(load(stocked, wide(CORRECTED), "final.csv", replace=True)) == ("pilot", 0, 1, 11)
    assert means(stocked) == MEANS | {OAK: (5, 2)}
    assert counts(load(stocked, wide(), study="twins")) == ("twins", 12, 0, 0)
    assert counts(load(stocked, wide())) == ("twins", 0, 0, 12)
    assert means(stocked)[OAK] == (6, 4)


def test_an_extended_copy_adds_to_its_study(stocked):
    load(stocked, wide())
    extended = wide([*ANSWERS, ("r3", "oak", 1, 1)])
    assert counts(load(stocked, extended, "week2.csv")) == ("pilot", 2, 0, 12)
    assert means(stocked)[OAK] == (5, 3)


def test_another_labs_r1_is_another_person(stocked):
    load(stocked, wide())
    with pytest.raises(Conflict):
        load(stocked, wide(OTHER_LAB))
    summary = load(stocked, wide(OTHER_LAB), "oslo.csv")
    assert counts(summary) == ("oslo", 12, 0, 0)
    assert "other people" in summary.notes[0]
    assert means(stocked)[OAK] == (7.5, 4)


def test_one_file_a_participant_and_then_all_of_them_merged(stocked):
    load(stocked, wide(ANSWERS[:3]), "r1.csv")
    load(stocked, wide(ANSWERS[3:]), "r2.csv")
    assert counts(load(stocked, wide(), "merged.csv")) == (None, 0, 0, 12)
    assert means(stocked) == MEANS


def test_another_scale_or_direction_is_a_changed_answer(stocked):
    load(stocked, wide())
    for options in ({"scale": "1-10"}, {"reverse": ["feature_density"]}):
        with pytest.raises(Conflict):
            load(stocked, wide(), "renamed.csv", **options)
    summary = load(stocked, wide(), reverse=["feature_density"], replace=True)
    assert counts(summary) == ("pilot", 0, 6, 6)
    assert [attribute.reversed for attribute in summary.attributes] == [False, True]
    assert means(stocked)["wood/oak.png", "feature_density"] == (2, 2)


def test_repeats_make_one_vote_in_any_order_of_rows(stocked):
    repeats = [("r1", "oak", 2, 2), ("r1", "oak", 4, 4), ("r2", "oak", 9, 9)]
    load(stocked, wide(repeats))
    assert counts(load(stocked, wide(repeats[::-1]), "sorted.csv")) == ("pilot", 0, 0, 6)
    assert means(stocked)[OAK] == (6, 2)


def test_means_weigh_as_their_raters_and_need_no_group(stocked):
    load(stocked, wide())
    load(stocked, "image,contrast,n\noak,2,8\n", "paper.csv")
    assert (means(stocked)[OAK], means(stocked, "art")[OAK]) == ((3, 10), (7, 2))
    options = {"group": "Kids", "create": True, "replace": True}
    summary = load(stocked, "image,contrast,n\noak,2,8\n", "paper.csv", **options)
    assert (summary.created_groups, means(stocked, "kids")) == (["kids"], {OAK: (2, 8)})
    assert means(stocked)[OAK] == (3, 10)


def test_a_refused_file_leaves_nothing(stocked):
    before = revision(stocked)
    with pytest.raises(BadInput):
        load(stocked, "rater,group,image,gloss\nr1,kids,oak,3\nr1,kids,elm,4\n", create=True)
    assert (revision(stocked), len(attributes_of(stocked))) == (before, 12)


def test_a_collection_settles_equal_names(stocked, tmp_path):
    add_images(stocked, tmp_path, collection="copy")
    for options in ({}, {"collection": "missing"}):
        with pytest.raises(BadInput) as refusal:
            load(stocked, wide(), **options)
        assert refusal.value.field == "collection"
    assert load(stocked, wide(), collection="copy").added == 12


def test_simultaneous_imports_of_one_file_store_it_once(stocked):
    with ThreadPoolExecutor(4) as pool:
        added = pool.map(lambda n: load(stocked, wide(), f"{n}.csv").added, range(4))
    assert (sorted(added), means(stocked)) == ([0, 0, 0, 12], MEANS)
