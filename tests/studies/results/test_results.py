import json
import zipfile
from io import BytesIO

import numpy as np
import pandas as pd
import pytest
import sqlalchemy as sa
from scipy import stats
from typer.testing import CliRunner

from tests.ratings.samples import add_images, load, wide
from tests.studies.people import Person, answer, new_study
from tests.support import environment
from texsense.cli.main import app
from texsense.studies.judging import JudgingItem, create_judging_study
from texsense.studies.results import records
from texsense.studies.results.tables import snapshot_raters

HOSTILE = "=<script>$x^$</script>"


def results(client, **selection):
    """Every figure, without the description of where it came from."""
    found = {}
    for name, key in {
        "agreement": "attributes",
        "differences": "items",
        "correlations": "items",
    }.items():
        found[name] = (
            client.get(f"/statistics/{name}", params=selection).raise_for_status().json()[key]
        )
    export = client.get("/statistics/export", params=selection).raise_for_status()
    return found | {"export": export.content}


def tables(export):
    with zipfile.ZipFile(BytesIO(export)) as archive:
        return [pd.read_csv(archive.open(name)) for name in ("trials.csv", "codebook.csv")]


def take_part(client, study):
    rng, people = np.random.default_rng(0), []
    for n in range(6):
        display = {"screen_width": 1920, "pixels_per_mm": 3}
        background = {"age": 20 + n, "gender": "woman"} if n else {}
        group = ("art", "non-art")[n % 2]
        person = Person(
            client, study["open_link"], group=group, background=background, display=display
        )
        values = rng.integers(1, 10, len(person.trials)).tolist()
        person.send(*(answer(t, value, shown_px=400) for t, value in enumerate(values)))
        person.values = values
        people.append(person)
    return people


def test_a_study_from_its_trials_to_a_snapshot_that_only_a_withdrawal_changes(lab, library):
    study = new_study(lab, wording={"contrast": {"low": HOSTILE}}, size_mm=100)
    assert lab.post("/snapshots", json={"study": "pilot", "name": "empty"}).status_code == 422
    assert tables(lab.get("/statistics/export?study=pilot").content)[0].empty
    lab.post(f"/studies/{study['id']}/dry-run", json={}).raise_for_status()
    assert lab.get("/statistics/agreement?study=pilot").json()["simulated"] is True
    people = take_part(lab, study)
    lab.put(
        "/ratings/exclusions", json={"study": "pilot", "rater": people[5].rater, "reason": "Late"}
    )
    live = results(lab, study="pilot")

    trials, codebook = tables(live["export"])
    assert list(trials) == list(codebook["column"].unique())
    assert (trials["simulated"].max(), trials["rater"].nunique()) == (0, 6)
    own = trials[trials["rater"] == people[1].rater]
    assert own["rating"].tolist() == people[1].values
    assert own["attribute"].tolist() == [trial["attribute"] for trial in people[1].trials]
    recorded = own[["response_ms", "shown_px", "shown_mm", "age", "gender", "finished"]]
    assert recorded.drop_duplicates().to_numpy().tolist() == [[1500, 400, 100, 21, "woman", 1]]
    assert set(trials["low_pole"]) == {f"'{HOSTILE}", "Rough"}
    assert set(trials.query("excluded == 1")["rater"]) == {people[5].rater}
    assert pd.to_datetime(trials["answered_at"]).dt.year.min() > 2020
    for part in live["agreement"]["contrast"]["sets"]:
        rows = trials.query(f"set == {part['set']} and attribute == 'contrast' and excluded == 0")
        table = rows.pivot_table("rating", "rater", "image").to_numpy()
        assert part["chi2"] == pytest.approx(stats.friedmanchisquare(*table.T).statistic)
    assert len(live["agreement"]["contrast"]["sets"]) == 3

    frozen = {"study": "pilot", "name": "a/b"}
    assert lab.post("/snapshots", json=frozen).json()["raters"] == 6
    lab.delete(f"/studies/{study['id']}/dry-run").raise_for_status()
    assert lab.post("/snapshots", json=frozen).status_code == 409
    lab.put("/ratings/exclusions", json={"study": "pilot", "rater": people[0].rater})
    gone = study["tests"][0]
    lab.delete(f"/textures/{gone['texture_id']}?confirm=true").raise_for_status()
    assert results(lab, snapshot="a/b") == live
    changed = results(lab, study="pilot")
    assert changed["agreement"] != live["agreement"]
    remains = tables(changed["export"])[0].query("image == @gone['name']")
    assert (remains["rating"].notna().all(), remains["value_1_to_9"].count()) == (True, 0)
    assert len(remains) == (trials["image"] == gone["name"]).sum()
    lab.post("/snapshots", json=frozen | {"name": "later"})
    assert results(lab, snapshot="later") == changed

    withdrawn = people[1].rater
    lab.delete(f"/studies/{study['id']}/participants/{withdrawn}?confirm=true").raise_for_status()
    assert [s["withdrawn_raters"] for s in lab.get("/snapshots").json()["items"]] == [1, 1]
    with library.database.read() as connection:
        assert withdrawn not in str(connection.execute(sa.select(snapshot_raters)).all())
    purged = lab.get("/statistics/agreement?snapshot=a/b").json()
    assert (purged["raters"], "withdrew" in purged["notes"][0]) == (4, True)
    assert lab.delete("/snapshots/a/b").status_code == 200
    assert lab.get("/statistics/agreement?snapshot=a/b").status_code == 404


@pytest.mark.parametrize("new_settings", ["sqlite"], indirect=True)
def test_the_report_describes_the_study_and_keeps_text_as_text(lab):
    study = new_study(
        lab,
        HOSTILE,
        wording={"contrast": {"name": HOSTILE}},
        completion_code="SECRET77",
        practice_trials=20,
    )
    people = take_part(lab, study)
    Person(lab, study["open_link"]).send(answer(0))
    lab.put(
        "/ratings/exclusions", json={"study": HOSTILE, "rater": people[0].rater, "reason": "Late"}
    )
    report = lab.get("/statistics/report", params={"study": HOSTILE}).text
    for phrase in (
        "Answers came from 7 participants. We excluded 1 (Late: 1).",
        "covers 6 (Art: 3; Non-art: 3). Of these, 1 had not finished",
        "The 5 who gave their age were 21 to 25 years old (M = 23.0, SD = 1.6)",
        "12 textures",
        "3 sets of up to 4",
        "Images were shown at 400 CSS pixels.",
        "Practice on 8 images",
        "median response took 1.50 s",
        "(seed 1)",
    ):
        assert phrase in report
    assert report.count("data:image/svg+xml") == 5
    for secret in ("<script", "SECRET77", people[0].rater, people[1].session["key"]):
        assert secret not in report


@pytest.mark.parametrize("new_settings", ["sqlite"], indirect=True)
def test_the_methods_of_a_small_study_read_plainly(lab):
    take_part(lab, new_study(lab, "small", set_size=20, break_seconds=0))
    report = lab.get("/statistics/report", params={"study": "small"}).text
    assert "Each participant was given all of the stimuli." in report
    assert "each rated image had 3 raters for an attribute." in report
    assert "breaks" not in report


@pytest.mark.parametrize("new_settings", ["sqlite"], indirect=True)
def test_a_judging_study_exports_its_judgements(lab, library):
    items = [JudgingItem(n, "contrast", 8, "Strong?") for n in (1, 2, 3)]
    study = create_judging_study(library, "judged", items, size=32)
    Person(lab, study.open_link).finish(lambda trial: 1)
    lab.post("/snapshots", json={"study": "judged", "name": "kept"}).raise_for_status()
    found = results(lab, snapshot="kept")
    assert found == results(lab, study="judged")
    assert found["agreement"] == {}
    columns = tables(found["export"])[0][["prompt", "target", "rating", "scale_max"]]
    assert columns.drop_duplicates().to_numpy().tolist() == [["Strong?", 8, 1, 1]]
    assert "yes or no" in lab.get("/statistics/report?study=judged").text


def test_an_imports_snapshot_outlives_its_undo(library, client, tmp_path):
    add_images(library, tmp_path)
    assert results_of_nothing(client) == [{}, [], []]
    load(library, "image,regularity,contrast,n\noak,3,1,70\nash,5,9,70\n", "paper.csv")
    summary = load(library, wide().replace("feature_density", "gloss"), scale="1-10", create=True)
    pooled = client.get("/statistics/agreement").json()["attributes"]
    assert (pooled["contrast"]["kendall_w"], pooled["contrast"]["votes"]) == (1, 6)
    assert "published means" in pooled["regularity"]["undefined"]["kendall_w"]
    assert [s["name"] for s in client.get("/statistics/studies").json()["items"]] == ["pilot"]

    live = results(client, study="pilot")
    client.post("/snapshots", json={"study": "pilot", "name": "v1"}).raise_for_status()
    assert client.get("/statistics/agreement?study=paper&snapshot=v1").status_code == 404
    with zipfile.ZipFile(BytesIO(live["export"])) as archive:
        assert load(library, archive.read("trials.csv"), "trials.csv").import_id is None
    client.delete(f"/ratings/imports/{summary.import_id}").raise_for_status()
    assert results(client, study="pilot", snapshot="v1") == live

    load(library, wide())
    leaving = {"study": "pilot", "rater": "r1"}
    assert client.delete("/ratings/raters", params=leaving).status_code == 409
    done = client.delete("/ratings/raters", params=leaving | {"confirm": True}).json()
    assert done == {"withdrawn": "r1", "answers": 6}
    for source in ("study=pilot", "snapshot=v1"):
        export = client.get(f"/statistics/export?{source}").content
        assert set(tables(export)[0]["rater"]) == {"r2"}
    assert client.get("/snapshots").json()["items"][0]["withdrawn_raters"] == 1
    assert client.get("/statistics/export").json()["error"]["field"] == "study"
    assert client.get("/statistics/agreement?group=nobody").json()["error"]["field"] == "group"
    assert client.get("/statistics/agreement", headers={"Authorization": ""}).status_code == 401


@pytest.mark.parametrize(
    "name", ["Agreement", "Differences", "Correlations", "Snapshot", "RatedStudy"]
)
def test_an_example_fits_its_schema(name):
    model = getattr(records, name)
    (example,) = model.model_json_schema()["examples"]
    assert model(**example).model_dump(mode="json") == example


def results_of_nothing(client):
    routes = {"agreement": "attributes", "differences": "items", "correlations": "items"}
    return [client.get(f"/statistics/{name}").json()[key] for name, key in routes.items()]


@pytest.mark.parametrize("new_settings", ["sqlite"], indirect=True)
def test_the_commands(library, tmp_path, monkeypatch):
    refits = []  # the job queue can't run inside the test's process
    monkeypatch.setattr("texsense.cli.ratings_raters.await_estimates", refits.append)
    add_images(library, tmp_path)
    load(library, wide() + wide().replace(",art,", ",non-art,").partition("\n")[2])

    def run(*words):
        done = CliRunner().invoke(app, list(map(str, words)), env=environment(library))
        assert done.exit_code == 0, done.exception
        return done.stdout

    agreement = json.loads(run("ratings", "agreement", "--group", "art", "--json"))
    assert agreement["attributes"]["contrast"]["kendall_w"] == 1
    run("studies", "snapshot", "pilot", "v1")
    run("ratings", "exclude", "pilot", "r1", "--group", "art", "--reason", "Asleep")
    assert "Asleep" in run("ratings", "raters", "pilot")
    assert "undefined. It needs at least two raters" in run(
        "ratings", "agreement", "--group", "art"
    )
    assert "art - non-art" in run("ratings", "differences", "art", "non-art", "--snapshot", "v1")
    assert "needs 4 images" in run("ratings", "correlations", "--plot", tmp_path / "r.svg")
    assert b"<svg" in (tmp_path / "r.svg").read_bytes()
    run("ratings", "include", "pilot", "r1", "--group", "art")
    assert len(refits) == 2
    run("studies", "export", "pilot", tmp_path / "t.csv")
    assert pd.read_csv(tmp_path / "t.csv")["excluded"].tolist() == [0] * 24
    assert "value_1_to_9" in (tmp_path / "t-codebook.csv").read_text()
    run("studies", "snapshot", "pilot", "v1", "--delete")
    assert json.loads(run("studies", "snapshots", "--json")) == []
