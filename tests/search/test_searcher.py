import numpy as np
import pandas as pd
import pytest
import sqlalchemy as sa

from tests.support import InlineJob, import_path, rate, write_images
from texsense.catalog import browse
from texsense.errors import BadInput
from texsense.features.tables import features
from texsense.ratings.attributes import create_attribute
from texsense.search.query import Query, parse_query
from texsense.search.searcher import Searcher
from texsense.workflows.deleting import delete_textures
from texsense.workflows.estimating import refresh_request, run_estimate


def search(library, **options):
    return Searcher(library).search(Query(**options))


def test_an_empty_library_answers_with_nothing(library):
    for values in ({}, {"contrast": 5}):
        answer = search(library, values=values)
        assert (answer.total, answer.hits) == (0, [])


@pytest.mark.parametrize("group", ["art", "all"])
def test_ranks_as_pandas_does(library, ids, group):
    rng = np.random.default_rng(1)
    choices = (
        ["art", "non-art"],
        ["r1", "r2", "r3"],
        ids[:9],
        ["contrast", "roughness"],
        range(1, 10),
    )
    table = pd.DataFrame({n: rng.choice(list(options), 150) for n, options in enumerate(choices)})
    table.columns = ["group", "rater", "id", "attribute", "value"]
    table["study"] = rng.choice(["one", "two"], len(table))
    for study, rows in table.groupby("study"):
        rate(library, rows.drop(columns="study").to_numpy().tolist(), study=study)

    for study in (None, "two"):
        counted = table[(table.group == group) | (group == "all")]
        counted = counted[(counted.study == study) | (study is None)]
        votes = counted.groupby(["id", "attribute", "study", "group", "rater"]).value.mean()
        means = votes.groupby(["id", "attribute"]).mean().unstack()
        scaled = (means - means.min()) / (means.max() - means.min())
        query = (pd.Series({"contrast": 8, "roughness": 1}) - means.min()) / (
            means.max() - means.min()
        )
        expected = np.sqrt(((scaled.dropna() - query) ** 2 * [2, 1]).sum(axis=1)).sort_values()

        answer = search(
            library,
            values={"roughness": "rough", "contrast": "8"},
            weights={"contrast": 2},
            group=group,
            study=study,
            source="any" if study else "rated",
        )
        assert [hit.texture.id for hit in answer.hits] == expected.index.tolist()
        assert [hit.distance for hit in answer.hits] == pytest.approx(expected.tolist())
        first = answer.hits[0]
        assert first.normalized == pytest.approx(scaled.loc[first.texture.id].to_dict())
        assert first.raters == votes[first.texture.id].groupby("attribute").size().to_dict()


def test_estimates_fill_the_gaps_and_are_marked(library, ids):
    rate(library, [("art", "r1", ids[0], "contrast", 9)])
    answer = search(library, values={"contrast": 9}, group="art")
    assert (answer.total, answer.rated) == (12, 1)
    best, second = answer.hits[:2]
    assert (best.texture.id, best.distance, best.estimated) == (ids[0], 0, False)
    assert best.raters == dict.fromkeys(best.values, 0) | {"contrast": 1}
    assert len(second.values) == 12
    assert second.estimated
    assert search(library, values={"contrast": 9}, group="non-art").rated == 0


def test_filters_come_after_normalization_and_pages_join_up(library, ids):
    whole = search(library, values={"contrast": 3}).hits
    pages = [search(library, values={"contrast": 3}, label=["a"], k=4, offset=n) for n in (0, 4, 8)]
    assert [hit for page in pages for hit in page.hits] == [
        h for h in whole if h.texture.label == "a"
    ]
    assert search(library, label=["nothing"]).total == 0


def test_equal_means_of_rescaled_answers_tie(library, ids):
    orders = [(1.1, 2.2, 3.3), (3.3, 2.2, 1.1), (2.2, 2.2, 2.2), (2.2,)]
    rate(
        library,
        [
            ("art", f"r{n}", texture, "contrast", value)
            for texture, values in zip(ids, orders, strict=False)
            for n, value in enumerate(values)
        ],
    )
    hits = search(library, values={"contrast": 9}, source="rated").hits
    assert [(hit.texture.id, hit.distance) for hit in hits] == [(each, 0) for each in ids[:4]]


def test_a_kept_searcher_follows_every_kind_of_change(library, ids, tmp_path):
    def new_attribute():
        with library.database.change() as change:
            create_attribute(change, "Gloss")
        rate(library, [("art", "r1", ids[1], "gloss", 2)])

    changes = [
        lambda: rate(library, [("art", "r1", ids[5], "contrast", 9)]),
        lambda: browse.relabel(library, [ids[1]], "new"),
        lambda: import_path(library, write_images(tmp_path / "more", ["new/x.png"], first_seed=40)),
        lambda: delete_textures(library, [ids[5], ids[0]], confirm=True),
        new_attribute,
    ]
    kept = Searcher(library)
    queries = [Query(values={"contrast": 9}), Query(label=["new"]), Query(source="rated")]
    for change in changes:
        before = [kept.search(query) for query in queries]
        change()
        after = [kept.search(query) for query in queries]
        assert after != before
        assert after == [Searcher(library).search(query) for query in queries]


def test_lost_measures_are_made_again(library, ids):
    before = search(library, values={"contrast": 9})
    assert refresh_request(library) is None
    with library.database.write() as connection:
        connection.execute(sa.delete(features))
    assert run_estimate(library, InlineJob(), **refresh_request(library).params)["estimated"] == 12
    assert search(library, values={"contrast": 9}) == before


def test_pole_words(library):
    words = {
        "contrast": "High",
        "repetitiveness": "non-repetitive",
        "granularity": "granular",
        "coarseness": "smooth",
        "feature_density": "low density",
        "directionality": "Highly directional",
        "roughness": "rough",
    }
    assert list(search(library, values=words).query.values()) == [9, 1, 9, 9, 1, 9, 1]


@pytest.mark.parametrize(
    ("terms", "field", "message"),
    [
        ("contrst=8", "contrst", "Did you mean contrast"),
        ("weight.contrst=8", "weight.contrst", "Did you mean weight.contrast"),
        ("grup=art", "grup", "Did you mean group"),
        ("roughness=high", "roughness", r"1 \(Rough\) to 9 \(Meticulous\)"),
        ("contrast=10", "contrast", "not on the scale"),
        ("contrast=nan", "contrast", "not on the scale"),
        ("contrast=1 contrast=2", "contrast", "twice"),
        ("contrast=1 weight.contrast=-1", "weight.contrast", "greater than or equal to 0"),
        ("k=0", "k", "greater than or equal to 1"),
        ("group=artists", "group", "all, art, non-art"),
        ("study=none", "study", "no study"),
    ],
)
def test_mistakes_name_their_field(library, terms, field, message):
    with pytest.raises(BadInput, match=message) as raised:
        Searcher(library).search(parse_query(term.split("=") for term in terms.split()))
    assert raised.value.field == field
