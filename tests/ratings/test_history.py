import random

import pytest

from tests.ratings.samples import attributes_of, load, means, wide
from texsense.errors import NotFound
from texsense.ratings.history import list_imports, undo_import

NAMES = {"oak": "wood/oak.png", "ash": "wood/ash.png", "007": "stone/007.png"}


def test_any_order_of_undos_leaves_the_latest_remaining_answer(stocked):
    rng = random.Random(0)
    for _ in range(6):
        remaining = {}
        for value in rng.sample(range(1, 10), 5):
            images = rng.sample(list(NAMES), rng.randint(1, 3))
            rows = "".join(f"r1,art,{image},{value},\n" for image in images)
            # Raters of its own keep each file from being a version of another.
            rows += "".join(f"p{value}{n},art,oak,,5\n" for n in range(4))
            text = f"rater,group,image,contrast,regularity\n{rows}"
            summary = load(stocked, text, f"{value}.csv", study="pilot", replace=True)
            remaining[summary.import_id] = {(NAMES[i], "contrast"): (value, 1) for i in images}
        for import_id in rng.sample(list(remaining), 5):
            undo_import(stocked, import_id)
            del remaining[import_id]
            standing = {k: v for k, v in means(stocked).items() if k[1] == "contrast"}
            assert standing == {k: v for own in remaining.values() for k, v in own.items()}


def test_imports_are_listed_and_counted(stocked):
    load(stocked, wide())
    second = load(stocked, wide([("r1", "oak", 2, 9), ("r9", "oak", 2, 9)]), replace=True)
    assert [(i.study, i.file, i.ratings) for i in list_imports(stocked)] == [
        ("pilot", "pilot.csv", 4),
        ("pilot", "pilot.csv", 12),
    ]
    undone = undo_import(stocked, second.import_id)
    assert (undone.removed, undone.restored) == (4, 12)
    for gone in (second.import_id, 10**30):
        with pytest.raises(NotFound):
            undo_import(stocked, gone)


def test_what_an_import_created_goes_with_its_last_rating(stocked):
    first = load(stocked, "rater,group,image,gloss,glow\nr1,kids,oak,3,4\n", create=True)
    second = load(stocked, "rater,group,image,gloss\nr2,kids,oak,5\n")
    undone = undo_import(stocked, first.import_id)
    assert (undone.removed_attributes, undone.kept_attributes) == (["glow"], ["gloss"])
    assert (undone.removed_groups, undone.kept_groups) == ([], ["kids"])
    undone = undo_import(stocked, second.import_id)
    assert (undone.removed_attributes, undone.removed_groups) == (["gloss"], ["kids"])
    assert len(attributes_of(stocked)) == 12
