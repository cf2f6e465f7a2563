import shutil
from io import BytesIO

import numpy as np
import pytest
import sqlalchemy as sa

from tests.estimates.eyes import add_textures, agreement, hits, rate_vividness, refresh, vividness
from tests.support import image_bytes, import_path, rate
from texsense.estimates import staleness
from texsense.estimates.dropped import estimate_image
from texsense.estimates.trust import describe_trust
from texsense.features.tables import features
from texsense.ratings.corrections import correct_texture
from texsense.ratings.history import undo_import
from texsense.ratings.importing import import_ratings
from texsense.ratings.options import ImportOptions
from texsense.runtime.jobs.records import cancel_job, list_jobs
from texsense.runtime.library import Library
from texsense.runtime.settings import Settings
from texsense.search.searcher import Searcher
from texsense.workflows import refreshing
from texsense.workflows.deleting import delete_textures
from texsense.workflows.estimating import refresh_request

MINE = "corrections-by-me"


@pytest.fixture
def stocked(tmp_path):
    library = Library(Settings(data_dir=tmp_path / "library"))
    add_textures(library, tmp_path / "linked", 40, link=True)
    return library


def trust(library, key, group="all"):
    return next(a for a in describe_trust(library, group).attributes if a.key == key)


def test_estimates_follow_ratings_imports_and_deletions(library, tmp_path):
    add_textures(library, tmp_path / "first", 40)
    kept = Searcher(library)
    before = hits(library, kept)
    rate_vividness(library, 25)
    assert describe_trust(library, "art").refitting
    assert refresh(library)["refitted"] == ["all", "art"]

    found = hits(library, kept)
    assert agreement(library, found) > 0.85
    assert len(hits(library, source="rated")) == 25
    assert hits(library, group="non-art") == before
    for id, answer in list(vividness(library).items())[:25]:
        assert found[id].values["vividness"] == pytest.approx(answer)
    low, high = found[40].intervals["vividness"]
    assert 1 <= low < found[40].values["vividness"] < high <= 9
    assert (trust(library, "vividness").method, trust(library, "contrast").method) == (
        "learned",
        "prior",
    )

    add_textures(library, tmp_path / "second", 6, first_seed=39)  # the first is a twin
    assert refresh(library)["refitted"] == []
    found = hits(library, kept)
    assert all("vividness" in hit.values for hit in found.values())
    assert found[41].values == found[40].values
    dropped = estimate_image(library, image_bytes(39), "all")
    assert dropped.values == pytest.approx(found[40].values, abs=2e-4)
    assert dropped.intervals["vividness"] == pytest.approx([low, high], abs=0.01)

    delete_textures(library, range(1, 21), confirm=True)
    assert refresh(library)["refitted"] == ["all", "art"]
    assert sum("vividness" in hit.values for hit in hits(library, kept).values()) == 5
    assert trust(library, "vividness").verdict == "unchecked"


def test_an_undo_takes_back_what_was_learned(stocked):
    kept = Searcher(stocked)
    before = hits(stocked, kept)
    rows = [f"{id - 1:02}.png,{v:.2f},{v:.2f}" for id, v in list(vividness(stocked).items())[:30]]
    file = BytesIO("\n".join(["image,vividness,regularity", *rows]).encode())
    summary = import_ratings(stocked, file, "means.csv", ImportOptions(create=True, group="new"))
    refresh(stocked)
    assert agreement(stocked, hits(stocked, kept), "regularity") > 0.85

    undo_import(stocked, summary.import_id)
    assert "vividness" not in hits(stocked, kept)[40].values
    refresh(stocked)
    assert hits(stocked, kept) == before


def test_a_new_prior_or_new_measures_refit_even_with_the_originals_away(
    stocked, tmp_path, monkeypatch
):
    rate_vividness(stocked, 25)
    refresh(stocked)
    shutil.rmtree(tmp_path / "linked")
    with stocked.database.write() as connection:
        connection.execute(sa.delete(features))
    monkeypatch.setattr(staleness, "_prior_digest", lambda: "another")
    assert refresh(stocked) == {"estimated": 40, "out_of_reach": 0, "refitted": ["all", "art"]}
    assert agreement(stocked, hits(stocked)) > 0.8


def test_a_personal_group_starts_from_all_and_learns_one_eye(stocked):
    rate_vividness(stocked, 25)
    refresh(stocked)
    pooled = hits(stocked)
    correct_texture(stocked, 1, "me", {"contrast": 2})
    mine = hits(stocked, group=MINE)
    assert (mine[1].values["contrast"], mine[1].raters["contrast"]) == (2, 1)
    for id in range(2, 41):
        assert mine[id].values == pytest.approx(pooled[id].values, abs=1e-4)
        assert mine[id].raters["vividness"] == 0

    for id, answer in list(vividness(stocked).items())[15:30]:
        correct_texture(stocked, id, "Me", {"vividness": 10 - answer})
    assert refresh(stocked)["refitted"] == [MINE]
    mine = hits(stocked, group=MINE)
    assert agreement(stocked, mine) < -0.85
    assert hits(stocked) == pooled
    dropped = estimate_image(stocked, image_bytes(39), MINE)
    assert dropped.values == pytest.approx(mine[40].values, abs=2e-4)


def test_a_change_that_teaches_nothing_starts_no_job(stocked, tmp_path):
    rate(stocked, [("art", "r", id, "contrast", 5) for id in (1, 2, 3)])
    refresh(stocked)
    assert trust(stocked, "contrast").rated_textures == 3
    import_path(stocked, tmp_path / "linked", collection="again")
    assert refresh_request(stocked) is None


def test_a_worker_refits_once_changes_settle_and_does_not_repeat_itself(stocked):
    def started():
        return len(list_jobs(stocked))

    refresher = refreshing.Refresher(stocked)
    times = np.arange(0, refreshing.LONGEST_WAIT_SECONDS, 0.9 * refreshing.QUIET_SECONDS)
    for id, now in enumerate(times, 1):
        rate(stocked, [("art", "r", id, "contrast", 5)])
        refresher.look(now)
    assert started() == 0
    refresher.look(refreshing.LONGEST_WAIT_SECONDS)
    assert started() == 1

    cancel_job(stocked, list_jobs(stocked)[0].id)
    refresher.look(100)
    assert started() == 1
    assert not describe_trust(stocked, "all").refitting
    restarted = refreshing.Refresher(stocked)
    restarted.look(0)
    restarted.look(refreshing.QUIET_SECONDS)
    assert started() == 2
