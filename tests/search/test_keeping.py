"""How kept spaces follow a refit, share memory and stay out of each other's way."""

import threading
from contextlib import contextmanager

import numpy as np
import pytest
import sqlalchemy as sa

from tests.support import rate, wait_for
from texsense.catalog.browse import list_collections, list_textures, relabel
from texsense.catalog.revisions import stamp_textures
from texsense.estimates.predictor import Card, Check
from texsense.estimates.records import Record, replace_predictor
from texsense.features.tables import features
from texsense.search import keeping
from texsense.search.query import Query
from texsense.search.searcher import Searcher
from texsense.workflows.deleting import delete_textures


def refit(library, value, inputs):
    """Gives every texture this contrast in the group `all`."""
    card = Card(checks={"contrast": Check(choice="line", rated_textures=10)})
    by_digest = {each.digest: np.array([value, 1.0]) for each in list_textures(library)[1]}
    with library.database.change() as change:
        replace_predictor(change, "all", Record(inputs, None, card), None, by_digest)


def contrasts(searcher, **options):
    return [hit.values.get("contrast") for hit in searcher.search(Query(**options)).hits]


@pytest.fixture
def whole_loads(monkeypatch):
    """The groups loaded afresh. While `held()`, such a load waits after it has read its values."""
    groups, free, load = [], threading.Event(), keeping.load_space

    def noted(connection, view, revision, earlier):
        space = load(connection, view, revision, earlier)
        if earlier is None:
            groups.append(view.group)
            assert free.wait(60)
        return space

    @contextmanager
    def held():
        free.clear()
        try:
            yield
        finally:
            free.set()

    free.set()
    monkeypatch.setattr(keeping, "load_space", noted)
    return groups, held


def test_a_small_library_shows_each_refit_at_once(library, ids):
    searcher = Searcher(library)
    contrasts(searcher)
    for value, inputs in ((2, "one"), (3, "two"), (4, "two")):
        refit(library, value, inputs)
        assert contrasts(searcher) == [value] * 12


def test_a_large_one_answers_and_follows_changes_while_a_refit_loads(
    library, ids, whole_loads, monkeypatch
):
    monkeypatch.setattr("texsense.search.loading.FEW_TEXTURES", 4)
    (groups, held), searcher = whole_loads, Searcher(library)
    refit(library, 2, "one")
    contrasts(searcher, group="art")
    contrasts(searcher)
    with held():
        refit(library, 3, "two")
        assert contrasts(searcher) == [2] * 12
        wait_for(lambda: len(groups) == 3)
        rate(library, [("art", "r1", ids[1], "contrast", 9)])
        delete_textures(library, [ids[0]], confirm=True)
        assert contrasts(searcher) == [9] + [2] * 10
        assert contrasts(searcher, group="art")[0] == 9
    wait_for(lambda: contrasts(searcher) == [9] + [3] * 10)
    assert groups == ["art", "all", "all"]


def test_the_space_used_longest_ago_makes_room(library, ids, whole_loads, monkeypatch):
    (groups, _), searcher = whole_loads, Searcher(library)
    with searcher.select(Query()) as selection:
        monkeypatch.setattr(keeping, "MOST_BYTES", 2.5 * selection.space.size_in_bytes)
    for group in ("art", "all", "non-art", "all", "art"):
        contrasts(searcher, group=group)
    assert groups == ["all", "art", "non-art", "art"]


def test_a_server_loads_before_any_search(library, ids, whole_loads):
    (groups, _), searcher = whole_loads, Searcher(library)
    with searcher.keeping_up():
        wait_for(lambda: groups)
        assert len(contrasts(searcher)) == 12
    assert groups == ["all"]


def test_damaged_measures_give_no_estimates(library, ids):
    digest = list_textures(library)[1][0].digest
    with library.database.write() as connection:
        connection.execute(sa.update(features).filter_by(digest=digest).values(checksum=1))
    assert [hit.texture.id for hit in Searcher(library).search(Query()).hits] == ids[1:]


def test_counts_of_labels_follow_a_change(library, ids):
    assert [label.textures for label in list_collections(library)[0].labels] == [6, 6]
    relabel(library, ids[:1], "b")
    assert [label.textures for label in list_collections(library)[0].labels] == [5, 7]


def test_sqlite_reads_a_change_through_indexes_on_the_texture(library, ids):
    if not library.database.is_sqlite:
        pytest.skip("PostgreSQL plans by its statistics")
    searcher, steps = Searcher(library), []
    refit(library, 2, "one")
    contrasts(searcher)
    with library.database.change() as change:
        stamp_textures(change, ids[:1])

    @sa.event.listens_for(library.database.engine, "before_cursor_execute")
    def note_plan(_connection, cursor, statement, parameters, *_):
        steps.extend(
            row[3] for row in cursor.execute(f"EXPLAIN QUERY PLAN {statement}", parameters)
        )

    contrasts(searcher)
    large = {"textures", "features", "estimates", "ratings"}
    reads = [step for step in steps if step.split()[1] in large]
    assert {step.split()[1] for step in reads} == large
    narrow = ("digest=?", "texture_id=?", "rowid=?", "revision>?")
    assert [step for step in reads if not any(key in step for key in narrow)] == []
