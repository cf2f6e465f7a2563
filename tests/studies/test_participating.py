import itertools
import json
import random
import time
from collections import Counter, defaultdict
from concurrent.futures import ThreadPoolExecutor

import sqlalchemy as sa

from tests.studies.people import Person, answer, new_study, searched, start, token_of
from texsense.runtime.tables import metadata
from texsense.studies.answers import Answer, Undo
from texsense.studies.saving import save_actions
from texsense.studies.starting import Start, start_session
from texsense.studies.tables import study_participants
from texsense.studies.writer import writer_for

PID = "5f8a1c2b9d3e4f0a6b7c8d9e"


def dump(library):
    with library.database.read() as connection:
        tables = metadata.sorted_tables
        return repr([connection.execute(sa.select(table)).all() for table in tables])


def loads(lab, study):
    coverage = lab.get(f"/studies/{study['id']}/dashboard").json()["coverage"]
    return {each["group"]: [s["done"] + s["held"] for s in each["sets"]] for each in coverage}


def test_a_session_from_consent_to_completion(lab, library):
    study = new_study(lab, prolific=True, completion_code="C 1")
    link = study["open_link"]
    assert lab.get(f"{link}?PROLIFIC_PID={PID}&STUDY_ID=1&SESSION_ID=2").status_code == 200
    for field, wrong in [
        ("prolific_pid", {}),
        ("consent", {"prolific_pid": PID, "consent": False}),
        ("group", {"prolific_pid": PID, "group": "all"}),
        ("background.gender", {"prolific_pid": PID, "background": {"gender": "Ada Lovelace"}}),
    ]:
        assert start(lab, link, **wrong).json()["error"]["field"] == field
    person = Person(lab, link, prolific_pid=PID, background={"age": 23, "vision": None})
    assert Person(lab, link, prolific_pid=PID.upper()).session == person.session
    assert lab.post(f"{link}/resume", json={"prolific_pid": PID}).json() == person.session
    assert "secret-name" not in json.dumps(person.session)
    assert "C 1" not in json.dumps(person.session)
    assert PID not in dump(library)

    set_of = {token_of(each["image_url"]): each["set"] for each in study["tests"]}
    blocks = [list(each) for _, each in itertools.groupby(person.trials, lambda t: t["block"])]
    asked = [{(set_of[token_of(t["image"])], t["attribute"]) for t in each} for each in blocks]
    assert ([len(each) for each in asked], len(set.union(*asked))) == ([1, 1, 1, 1], 4)
    for block in blocks:
        assert len({trial["image"] for trial in block[:4]}) == 4
        assert block[4] in block[:2]

    assert person.send(*map(answer, range(19)))["progress"]["completion"] is None
    lab.post(f"/studies/{study['id']}/close")
    last = answer(19)
    completion = {"code": "C 1", "url": "https://app.prolific.com/submissions/complete?cc=C%201"}
    assert person.send(last)["progress"]["completion"] == completion
    assert person.send(last, {"undo": last["id"]}, answer(20))["outcomes"] == [
        *("repeated", "refused", "refused")
    ]
    assert lab.get(f"{person.link}/session").json()["progress"]["completion"] == completion
    assert set(searched(lab, group="art", study="pilot").values()) == {(5, 1)}
    found = lab.post(f"/studies/{study['id']}/lookup", json={"prolific_pids": [PID, "x"]}).json()
    assert [(each["rater"], each["state"]) for each in found["items"]] == [
        *((person.rater, "finished"), (None, None))
    ]

    other = new_study(lab, "other", open_link=False)
    foreign = f"{person.link}/images/{token_of(other['tests'][0]['image_url'])}"
    assert lab.get(foreign).status_code == lab.get("/participate/x/session").status_code == 404
    before = dump(library)
    preview = Person(lab, other["preview_link"])
    assert preview.finish()["progress"]["completion"]["code"] == "PREVIEW"
    assert dump(library) == before


def test_resent_stale_and_undone_actions_leave_exactly_the_acknowledged_answers(lab, library):
    study = new_study(lab)
    person, rng = Person(lab, study["open_link"]), random.Random(0)
    sent, standing = [], []
    for _ in range(120):
        choice = rng.random()
        if choice < 0.3 and sent:  # a late copy of anything
            action, expected = rng.choice(sent), "repeated"
        elif choice < 0.5 and standing:
            action, expected = Undo(undo=standing.pop().id), "stored"
        elif choice < 0.6 and len(standing) > 1:  # from a tab that is behind
            stale = [Undo(undo=standing[0].id), Answer(**answer(0))]
            action, expected = rng.choice(stale), "refused"
        elif len(standing) < 19:
            action, expected = Answer(**answer(len(standing), rng.randint(1, 9))), "stored"
            standing.append(action)
        else:
            continue
        saved = save_actions(library, person.session["key"], [action])
        assert (saved.outcomes, saved.progress.next) == ([expected], len(standing))
        assert saved.progress.last == (standing[-1].id if standing else None)
        sent += [action] * (expected == "stored")

    bad = {"actions": [answer(len(standing), 0)]}
    assert lab.post(f"{person.link}/answers", json=bad).json()["error"]["field"] == "value"
    texture_of = {token_of(each["image_url"]): each["texture_id"] for each in study["tests"]}
    given = defaultdict(list)
    for each, trial in zip(standing, person.trials, strict=False):
        given[texture_of[token_of(trial["image"])], trial["attribute"]].append(each.value)
    assert searched(lab) == {key: (sum(v) / len(v), 1) for key, v in given.items()}

    rivals = [[Answer(**answer(len(standing)))] for _ in range(4)] * 2
    with ThreadPoolExecutor(8) as pool:
        results = pool.map(lambda each: save_actions(library, person.session["key"], each), rivals)
        outcomes = Counter(each.outcomes[0] for each in results)
    assert outcomes == {"stored": 1, "repeated": 1, "refused": 6}

    other, writer = Person(lab, study["open_link"]).session["key"], writer_for(library)
    for first, values in ((0, (1, 2, 3, 4)), (4, (5, 6, 7, 0))):
        with library.database.change():  # so that they wait, and share a commit
            saving = [
                writer.save(other, [Answer(**answer(trial, value))])
                for trial, value in enumerate(values, first)
            ]
        assert [each.result().progress.next for each in saving[:3]] == list(values[:3])
    assert saving[3].exception().field == "value"


def test_a_class_that_starts_at_once_is_balanced_and_abandoned_sets_come_back(lab, library):
    study = new_study(lab, set_size=2, attributes=["contrast"])
    path, key = f"/studies/{study['id']}", token_of(study["open_link"])
    starts = [
        Start(consent=True, group=["art", "non-art"][n % 2], visitor=f"{n:016}") for n in range(60)
    ]
    with ThreadPoolExecutor(12) as pool:
        keys = list(pool.map(lambda each: start_session(library, key, each), starts + starts[-6:]))
    assert len(set(keys)) == 60
    assert loads(lab, study) == {"art": [10] * 6, "non-art": [10] * 6}

    people = study_participants.c
    with library.database.write() as connection:
        idle = sa.update(study_participants).where(people.key == keys[0])
        connection.execute(idle.values(seen_at=time.time() - 31 * 60))
    assert sorted(loads(lab, study)["art"]) == [9, 9, 10, 10, 10, 10]
    (invited,) = lab.post(f"{path}/links", json={"group": "Art"}).json()["items"]
    assert lab.get(f"{invited['link']}/session").json()["groups"] == []
    assert lab.post(f"{invited['link']}/answers", json={"actions": []}).status_code == 409
    Person(lab, invited["link"], group="non-art").finish()
    assert loads(lab, study) == {"art": [10] * 6, "non-art": [10] * 6}
    assert lab.get(f"{path}/links").json()["items"] == [invited]
    assert save_actions(library, keys[0], [Answer(**answer(0))]).outcomes == ["stored"]
