import random
import time

import numpy as np
import pytest
import sqlalchemy as sa
from scipy import stats

from tests.studies.people import Person, answer, new_study, searched, token_of
from tests.support import InlineJob
from texsense.estimates.records import get_record
from texsense.runtime.jobs.records import list_jobs
from texsense.studies.dry_run import dry_run
from texsense.studies.judging import JudgingItem, create_judging_study, read_judgements
from texsense.studies.tables import study_participants
from texsense.workflows import refreshing
from texsense.workflows.estimating import refresh_request, run_estimate
from texsense.workflows.study_withdrawal import withdraw


def by_look(study, noise, rng):
    """Answers that follow the image."""
    level = {token_of(each["image_url"]): 2 + n // 2 for n, each in enumerate(study["tests"])}
    return lambda trial: level[token_of(trial["image"])] + rng.randint(-noise, noise)


def test_the_dashboard_flags_careless_raters_and_exclusion_is_reversible(lab):
    study = new_study(lab, set_size=12, repeats=6)
    path, rng = f"/studies/{study['id']}", random.Random(0)
    careful = [Person(lab, study["open_link"]) for _ in range(3)]
    steady, hasty, guessing = (Person(lab, study["open_link"]) for _ in range(3))
    for person, noise in zip(careful, (0, 1, 1), strict=True):
        person.finish(by_look(study, noise, rng))
    only_careful = searched(lab)
    steady.finish(lambda trial: 1 + trial["block"])
    look = by_look(study, 0, rng)
    hasty.send(*(answer(n, look(t), response_ms=90) for n, t in enumerate(hasty.trials)))
    guessing.finish(lambda trial: rng.choice([1, 9] if look(trial) < 5 else [1, 1, 1, 9]))
    board = lab.get(f"{path}/dashboard").json()
    flags = [{flag["kind"] for flag in each["flags"]} for each in board["participants"]]
    assert flags == [*[set()] * 3, {"straight_lining"}, {"speed"}, {"repeats", "disagreement"}]
    assert (board["progress"]["finished"], board["answers"]) == (6, 6 * 36)
    assert [(each["least"], each["fraction"]) for each in board["coverage"]] == [(6, 1), (0, 0)]

    everyone = searched(lab)
    exclusions = [f"{path}/participants/{p.rater}/exclusion" for p in (steady, hasty, guessing)]
    for each in exclusions:
        lab.put(each).raise_for_status()
    assert searched(lab) == only_careful
    board = lab.get(f"{path}/dashboard").json()
    assert (board["progress"]["excluded"], board["coverage"][0]["most"]) == (3, 3)
    rng, table = random.Random(0), []
    for person, noise in zip(careful, (0, 1, 1), strict=True):
        given = [(t, by_look(study, noise, rng)(t)) for t in person.trials]
        own = [(token_of(t["image"]), v) for t, v in given if t["attribute"] == "contrast"]
        table.append([np.mean([v for t, v in own if t == token]) for token in sorted(dict(own))])
    friedman = stats.friedmanchisquare(*np.transpose(table)).statistic
    assert board["agreement"][0]["kendall_w"] == pytest.approx(friedman / (3 * 11))
    for each in exclusions:
        lab.delete(each)
    assert searched(lab) == everyone


def files_of(library):
    if library.database.is_sqlite:
        return b"".join(p.read_bytes() for p in library.settings.data_dir.glob("library.sqlite*"))
    own = "SELECT pg_read_binary_file(pg_relation_filepath(oid)) FROM pg_class WHERE relnamespace"
    with library.database.read() as connection:
        connection.exec_driver_sql("CHECKPOINT")
        query = f"{own} = 'public'::regnamespace AND relkind IN ('r', 'i')"
        return b"".join(connection.exec_driver_sql(query).scalars())


def test_a_withdrawal_leaves_no_trace_and_refits_wait_for_a_lull(lab, library, monkeypatch):
    study = new_study(lab, set_size=12)
    look = by_look(study, 1, random.Random(0))
    Person(lab, study["open_link"]).finish(look)
    without = searched(lab)
    leaving = Person(lab, study["open_link"])
    actions = [answer(n, look(trial)) for n, trial in enumerate(leaving.trials[:-1])]
    leaving.send(*actions)

    submitted = []
    monkeypatch.setattr(
        refreshing, "submit_unless_under_way", lambda _, request: submitted.append(request)
    )
    refresher = refreshing.Refresher(library)
    for now in (0, 5, 100):
        refresher.look(now)
    assert (submitted, list_jobs(library)) == ([], [])
    with library.database.write() as connection:
        connection.execute(sa.update(study_participants).values(seen_at=time.time() - 200))
    refresher.look(101)
    run_estimate(library, InlineJob(), **submitted[0].params)

    lab.post("/snapshots", json={"study": "pilot", "name": "submitted"}).raise_for_status()
    traces = [text.encode() for text in (leaving.rater, leaving.session["key"], actions[3]["id"])]
    assert all(trace in files_of(library) for trace in traces)
    assert lab.delete(f"/studies/{study['id']}/participants/{leaving.rater}").status_code == 409
    assert withdraw(library, study["id"], leaving.rater.upper()).answers == len(actions)
    assert not any(trace in files_of(library) for trace in traces)
    assert searched(lab) == without
    assert lab.get(f"{leaving.link}/session").status_code == 404
    assert lab.get("/snapshots?study=pilot").json()["items"][0]["withdrawn_raters"] == 1
    with library.database.read() as connection:
        assert get_record(connection, "art").inputs == get_record(connection, "all").inputs == ""
    assert refresh_request(library)


def test_a_dry_run_stays_apart_from_people_and_judging_makes_no_ratings(lab, library):
    study = new_study(lab)
    path = f"/studies/{study['id']}"
    lab.post(f"{path}/dry-run", json={"participants": 1})
    done = lab.post(f"{path}/dry-run").json()
    groups = ["art-simulated", "non-art-simulated"]
    assert done == {"groups": groups, "participants": 6, "answers": 120}
    assert searched(lab) == searched(lab, group="art") == {}
    assert {raters for _, raters in searched(lab, group=groups[0]).values()} == {2}
    assert lab.get(f"{path}/dashboard").json()["participants"] == []
    board = lab.get(f"{path}/dashboard?simulated=true").json()
    assert [each["fraction"] for each in board["coverage"]] == [1, 1]
    lab.post("/snapshots", json={"study": "pilot", "name": "dry"}).raise_for_status()
    assert lab.patch(path, json={"repeats": 0}).json()["simulated"] == 0
    assert "simulated" not in lab.get("/groups").text
    (kept,) = lab.get("/snapshots").json()["items"]
    assert (kept["raters"], kept["withdrawn_raters"]) == (6, 0)

    items = [JudgingItem(1 + n % 3, "Contrast", n, f"Is it {n}?") for n in range(1, 8)]
    judging = create_judging_study(library, "judging", items, observers=2, size=32, set_size=4)
    people = [Person(lab, judging.open_link, group=None) for _ in range(2)]
    assert {trial["prompt"] for trial in people[0].trials} == {item.prompt for item in items}
    assert lab.post(f"{people[0].link}/answers", json={"actions": [answer(0)]}).status_code == 422
    for person in people:
        person.finish(lambda trial: int(trial["prompt"] == "Is it 2?"))
    lab.put(f"/studies/{judging.id}/participants/{people[1].rater}/exclusion")
    assert dry_run(library, judging.id).participants == 2
    with library.database.read() as connection:
        judged = read_judgements(connection, judging.id)
        assert len(read_judgements(connection, judging.id, simulated=True)) == 14
    assert judged == [
        (row, item.texture_id, "contrast", item.target, people[0].rater, "all", item.target == 2)
        for row, item in enumerate(items)
    ]
    assert searched(lab) == {}
    assert lab.get(f"/studies/{judging.id}/dashboard").json()["coverage"][0]["fraction"] == 0.5
