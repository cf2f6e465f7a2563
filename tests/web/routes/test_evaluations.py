import re

import pytest

from tests.evaluation.retrieval import panel
from tests.evaluation.retrieval.panel import as_csv, evaluate, rated_library, rows_of
from tests.ratings.samples import load
from tests.support import InlineJob
from texsense.runtime.jobs.records import get_job
from texsense.workflows.evaluating import run_evaluation


def send(client, path, rows, **query):
    return client.post(f"{path}/judgements", params=query, files={"file": as_csv(rows)})


def test_an_evaluation_from_its_request_to_its_report(client, library, tmp_path):
    assert client.post("/evaluations").json()["error"]["field"] == "group"
    rated_library(library, tmp_path)
    hostile = "=<b>$x$</b>"
    load(library, panel.ratings_table(panel.answers(seed=1), hostile), "b.csv", create=True)
    assert client.post("/evaluations", json={"group": "art", "k": [0]}).status_code == 422
    options = {"group": "Art", "compare": [hostile], "methods": ["lbp"], "k": [4, 1], "splits": 2}
    started = client.post("/evaluations", json=options)
    assert started.status_code == 202
    result = run_evaluation(library, InlineJob(), **get_job(library, started.json()["id"]).params)
    path = f"/evaluations/{result['id']}"
    assert client.get(path).json() == result
    assert client.get(path, headers={"Authorization": ""}).status_code == 401
    alone = evaluate(library, group=hostile, k=[1, 4])["methods"]["perceptual"]
    assert result["compared"][0]["methods"]["perceptual"] == alone

    figures = rows_of(client.get(f"{path}/export?format=csv").content)
    [row] = [r for r in figures if list(r.values())[:7:2] == ["art", "held-out", "lbp", "4"]][:1]
    assert float(row["pap"]) == result["methods"]["lbp"]["pap"]["4"]
    assert len(figures) == 2 * 3 * 2 * 4
    assert len(client.get(f"{path}/export?format=json").json()["hits"]) == 24
    report = client.get(f"{path}/export").text
    assert f"{100 * result['methods']['lbp']['pap']['4']:.1f}" in report
    assert (report.count("data:image/jpeg"), report.count("data:image/svg")) == (12, 3)
    assert "<b>" not in report
    assert not re.search(r"(src=|href=|url\()\"(?!data:)", report)
    assert client.get(f"{path}/chart?k=3").json()["error"]["field"] == "k"
    assert client.get(f"{path}/sheet").status_code == 422

    page = client.get(f"{path}/queries?offset=11").json()
    assert (page["total"], len(page["items"][0]["hits"]["lbp"])) == (12, 4)
    assert client.delete(path).is_success
    assert client.get(path).status_code == 404
    assert [each["id"] for each in client.get("/evaluations").json()["items"]] == [2]


def test_people_judge_pooled_hits_in_a_study_and_on_sheets(client, library, tmp_path):
    rated_library(library, tmp_path)
    found = evaluate(library, judged_by="people", methods=["lbp"], k=[2], stimulus_size=64)
    path = f"/evaluations/{found['id']}"
    assert found["methods"]["perceptual"]["pap"] == {"2": None}
    assert found["methods"]["chance"]["missing"] == {"2": 6}
    queries = client.get(f"{path}/queries").json()["items"]
    named = {
        key: {(str(q["number"]), hit["name"]) for q in queries for hit in q["hits"][key]}
        for key in found["methods"]
    }
    sheet = rows_of(client.get(f"{path}/sheet").content)
    pool = [(row["query"], row["image"]) for row in sheet]
    assert sorted(pool) == sorted(set.union(*named.values())) != pool

    start = {"consent": True, "group": "art", "visitor": "a-visitor-of-this-test"}
    session = client.post(f"{found['judging']['link']}/start", json=start).json()
    assert not re.search("lbp|perceptual|t\\d\\d.png", str(session["trials"]))
    actions = [
        {"id": f"answer-{n:04}", "trial": n, "value": (trial["attribute"] == "contrast" and 1) or 0}
        | {"response_ms": 900, "shown_px": 64}
        for n, trial in enumerate(session["trials"])
    ]
    assert client.post(
        f"/participate/{session['key']}/answers", json={"actions": actions}
    ).is_success
    lbp = client.get(path).json()["methods"]["lbp"]
    assert [each["pap"]["2"] for each in lbp["attributes"].values()] == [1, 0, 0]

    filled = [
        row | {"meets": "yes" if hit in named["lbp"] else "no"}
        for row, hit in zip(sheet, pool, strict=True)
    ]
    tied = send(client, path, filled, judge="first").json()["evaluation"]
    assert tied["methods"]["lbp"]["missing"] == {"2": 4}
    assert send(client, path, filled, judge="First").json()["unchanged"] == len(sheet)
    outvoted = send(client, path, filled, judge="second").json()["evaluation"]
    for key, hits in named.items():
        assert outvoted["methods"][key]["pap"]["2"] == pytest.approx(len(hits & named["lbp"]) / 6)

    changed = [filled[0] | {"meets": "no" if filled[0]["meets"] == "yes" else "yes"}]
    assert send(client, path, changed, judge="first").status_code == 409
    assert send(client, path, [filled[0] | {"attribute": "glow"}]).status_code == 422
    assert send(client, path, changed, judge="first", replace=True).json()["replaced"] == 1
    assert "participate" not in client.get(f"{path}/export?format=json").text
    assert client.delete(f"/studies/{found['judging']['study_id']}?confirm=true").is_success
    assert client.get(path).json()["judging"]["link"] is None
    assert client.delete(path).status_code == 409
    assert client.delete(f"{path}?confirm=true").is_success
