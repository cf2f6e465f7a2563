"""Raters who are excluded or simulated, through every reader of ratings."""

import pytest

from tests.ratings.samples import MEANS, add_images, load, means, table, wide
from texsense.errors import BadInput
from texsense.estimates.rated import load_rated
from texsense.runtime.library import Library

R2 = {"study": "pilot", "rater": "r2"}
SIMULATED = table("rater,group,image,contrast", "{r},Art (simulated),{i}.png,{d}")


def searched(client, group="all"):
    found = client.get("/vectors", params={"group": group, "source": "rated"}).json()
    return {i["name"]: (i["values"]["contrast"], i["raters"]["contrast"]) for i in found["items"]}


def exported(client, **parameters):
    return client.get("/ratings/export", params=parameters).raise_for_status().content


def test_an_exclusion_reaches_every_reader_and_can_be_taken_back(stocked, client):
    first = load(stocked, wide())
    load(stocked, wide(), study="twins")
    before = searched(client)
    assert (
        client.put("/ratings/exclusions", json=R2 | {"reason": "=Bored"}).json()["group"] == "art"
    )
    assert searched(client)["wood/oak.png"] == (pytest.approx((6 + 6 + 8) / 3), 3)
    with stocked.database.read() as connection:
        assert load_rated(connection, "art").votes.max() == 3
    counted = client.get("/statistics/agreement?study=pilot").json()
    assert (counted["raters"], counted["excluded_raters"], counted["answers"]) == (1, 1, 6)
    listed = client.get("/statistics/raters?study=pilot").json()["items"]
    assert [(r["excluded"], r["reason"]) for r in listed] == [(False, ""), (True, "=Bored")]
    client.put("/ratings/exclusions", json=R2 | {"excluded": False})
    assert searched(client) == before

    client.put("/ratings/exclusions", json=R2)
    fixed = load(stocked, wide().replace("oak.png,8", "oak.png,9"), replace=True, study="pilot")
    assert searched(client)["wood/oak.png"][1] == 3
    for summary in (fixed, first):
        client.delete(f"/ratings/imports/{summary.import_id}").raise_for_status()
    load(stocked, wide(), study="pilot")
    assert searched(client) == before

    assert client.put("/ratings/exclusions", json=R2 | {"rater": "r9"}).status_code == 404
    load(stocked, "rater,image,regularity\nr2,oak,1\n", "b.csv", group="non-art", study="pilot")
    assert client.put("/ratings/exclusions", json=R2).json()["error"]["field"] == "group"


def test_exports_keep_excluded_and_simulated_raters_apart(stocked, client, new_settings, tmp_path):
    load(stocked, wide())
    load(stocked, SIMULATED, "dry.csv", create=True, study="pilot")
    assert means(stocked) == MEANS
    client.put("/ratings/exclusions", json=R2 | {"group": "art", "reason": "=Bored"})
    plain, marked = exported(client), exported(client, with_excluded=True)
    dry = exported(client, group="art-simulated")
    trials = client.get("/statistics/export?study=pilot")
    assert (b"r2" in plain, b"simulated" in marked, trials.status_code) == (False, False, 200)
    for content in (plain, marked, dry):
        assert load(stocked, content, replace=True).import_id is None

    fresh = add_images(Library(new_settings()), tmp_path)
    load(fresh, marked)
    load(fresh, dry, create=True)
    assert means(fresh) == means(stocked) != MEANS
    assert means(fresh, "art-simulated")["wood/oak.png", "contrast"] == (8, 2)
    with pytest.raises(BadInput, match="never mixed"):
        load(fresh, dry, group="art", ignore=["group"])
    with pytest.raises(BadInput, match="never mixed"):
        load(fresh, wide(), group="art-simulated", ignore=["group"])
    fresh.close()

    assert client.get("/retrieve?group=art-simulated&contrast=5").json()["simulated"] is True
    assert "simulated" not in client.get("/retrieve?contrast=5").json()
    trust = client.get("/estimates/trust?group=art-simulated").json()["attributes"][0]
    assert (trust["verdict"], "simulated" in trust["reason"]) == ("unchecked", True)
    mixed = client.get("/statistics/differences?between=art&between=art-simulated")
    assert mixed.json()["error"]["field"] == "between"


def test_a_column_of_exclusions_must_be_clear(parse):
    header = "rater,group,image,contrast,Excluded\n"
    marked = parse(f"{header}a,art,oak,1,TRUE\nb,art,oak,2,\n")
    assert marked.exclusions == {2: ""}
    with pytest.raises(BadInput, match="Line 3: Only some rows"):
        parse(f"{header}a,art,oak,1,yes\na,art,ash,2,no\n")
    with pytest.raises(BadInput, match="does not say"):
        parse(f"{header}a,art,oak,1,perhaps\n")
    assert not parse(f"{header}a,art,oak,1,perhaps\n", ignore=["excluded"]).exclusions
