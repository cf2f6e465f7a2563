import itertools
from io import BytesIO

import numpy as np
from PIL import Image, PngImagePlugin

from tests.ratings.samples import load
from tests.studies.people import Person, answer, new_study, searched, start, token_of
from tests.support import import_path, write_images
from texsense.studies.design import Design
from texsense.studies.selection import Pool
from texsense.studies.stimuli import render


def ids(stimuli):
    return [each["texture_id"] for each in stimuli]


def stored_copies(library):
    return {path.stem for path in (library.settings.data_dir / "files/stimuli").iterdir()}


def shown(study):
    everything = itertools.chain(study["tests"], study["practice"], *study["examples"].values())
    return {token_of(each["image_url"]) for each in everything}


def test_the_default_is_the_papers_protocol():
    design = Design()
    assert (design.grey, design.set_size, design.sets_per_participant) == (True, 20, 3)
    assert (len(design.attributes), design.groups) == (12, ["art", "non-art"])


def test_a_stimulus_is_the_grey_central_square_and_carries_no_metadata():
    pixels = np.zeros((40, 120, 3), np.uint8)
    pixels[:, 30:90] = (0, 255, 0)
    info, file = PngImagePlugin.PngInfo(), BytesIO()
    info.add_text("Title", "oak bark")
    Image.fromarray(pixels).save(file, "PNG", pnginfo=info, dpi=(300, 300))
    stimulus = Image.open(BytesIO(render(file.getvalue(), size=32, grey=True)))
    assert (stimulus.size, stimulus.mode, stimulus.info) == ((32, 32), "L", {})
    assert set(np.unique(stimulus)) == {150}


def test_a_study_is_designed_changed_approved_and_frozen(lab, library):
    study = new_study(lab, opened=False)
    path, tests = f"/studies/{study['id']}", ids(study["tests"])
    assert sorted(each["set"] for each in study["tests"]) == sorted([0, 1, 2] * 4)
    assert (study["trials_per_participant"], study["participants_needed"]) == (20, 3)
    assert not set(tests) & {*ids(study["practice"]), *ids(study["examples"]["contrast"])}
    values = {item["id"]: item["values"] for item in lab.get("/vectors").json()["items"]}
    for key, examples in study["examples"].items():
        levels = [values[each][key] for each in ids(examples)]
        others = [each[key] for texture, each in values.items() if texture not in tests]
        assert levels == [min(others), levels[1], max(others)]
    assert lab.get(f"{study['open_link']}/session").json()["state"] == "closed"
    assert start(lab, study["open_link"]).status_code == 409

    lab.post(f"{path}/open")
    german = {"language": "de", "texts": {"title": "Texturen"}, "group_labels": {"Art": "Kunst"}}
    german["wording"] = {"roughness": {"name": "Rauheit", "low": "Rau"}}
    assert lab.patch(path, json=german).json()["status"] == "open"
    lab.patch(path, json={"wording": {"roughness": {"definition": "Rau?"}}})  # it keeps the rest
    session = lab.get(f"{study['open_link']}/session").json()
    assert (session["language"], session["texts"]["title"]) == ("de", "Texturen")
    assert session["groups"][0] == {"key": "art", "label": "Kunst"}
    rough = session["attributes"][1]
    assert (rough["name"], rough["low"], rough["high"]) == ("Rauheit", "Rau", "Meticulous")

    spare = ids(lab.get(f"{path}/candidates?attribute=contrast").json()["items"])
    assert sorted(spare + tests) == sorted(values)
    changed = lab.patch(path, json={"examples": {"contrast": spare[:-3:-1]}}).json()
    assert (changed["status"], changed["tests"]) == ("draft", study["tests"])
    assert ids(changed["examples"]["contrast"]) == spare[:-3:-1]
    changed = lab.patch(path, json={"examples": {"contrast": tests[:2]}, "size": 40}).json()
    assert not set(tests[:2]) & set(ids(changed["tests"]))
    assert Image.open(BytesIO(lab.get(changed["tests"][0]["image_url"]).content)).size == (40, 40)
    assert stored_copies(library) == shown(changed)

    for field, wrong in {"texts": {"titel": "x"}, "groups": ["all", "art"], "sise": 3}.items():
        assert lab.patch(path, json={field: wrong}).json()["error"]["field"] == field
    assert lab.patch(path, json={"stimuli": 21}).json()["error"]["field"] == "stimuli"
    assert lab.post("/studies", json={"name": "pilot"}).status_code == 409

    lab.post(f"{path}/open")
    Person(lab, study["open_link"])
    for frozen in ({"size": 64}, {"texts": {"title": "Other"}}, {"repeats": 0}):
        assert lab.patch(path, json=frozen).status_code == 409
    assert lab.patch(path, json={"target_ratings": 9, "size": 40}).json()["frozen"]

    with library.database.read() as connection:
        pool = Pool(connection, None)
    everything = pool.without(())
    points = pool.values(everything)
    points = (points - points.mean(0)) / points.std(0)

    def closest_pair(chosen):
        rows = points[np.searchsorted(everything, chosen)]
        return min(np.linalg.norm(a - b) for a, b in itertools.combinations(rows, 2))

    rng = np.random.default_rng(0)
    by_chance = [closest_pair(rng.choice(everything, 6, replace=False)) for _ in range(50)]
    assert closest_pair(pool.diverse(everything, 6, 0)) > np.quantile(by_chance, 0.9)


def test_an_undo_spares_what_a_design_names(lab, library):
    table = "group,rater,image,gloss,warmth,weight_felt\nweavers,r1,secret-name-00,3,4,5\n"
    made = load(library, table, create=True)
    named = {"attributes": ["gloss"], "groups": ["weavers"], "wording": {"warmth": {"low": "Kalt"}}}
    study = new_study(lab, "weaves", **named)
    undone = lab.delete(f"/ratings/imports/{made.import_id}").json()
    assert (undone["removed_attributes"], undone["removed_groups"]) == (["weight_felt"], [])
    lab.patch(f"/studies/{study['id']}", json={"target_ratings": 3}).raise_for_status()
    assert Person(lab, study["open_link"]).finish()["progress"]["completion"]


def test_a_study_outlives_its_textures(library, lab, tmp_path):
    study = new_study(lab)
    person = Person(lab, study["open_link"])
    write_images(tmp_path / "textures", [study["tests"][0]["name"]], first_seed=99)
    summary = import_path(library, tmp_path / "textures", link=True)
    assert (summary["added"], summary["updated"]) == (1, 0)  # the stimulus keeps its picture
    person.send(answer(0))
    for file in (tmp_path / "textures").iterdir():
        file.unlink()
    failed = lab.post("/studies", json={"name": "late", "design": {"size": 32}})
    assert "out of reach" in failed.json()["error"]["cause"]
    assert stored_copies(library) == shown(study)

    texture_of = {token_of(each["image_url"]): each["texture_id"] for each in study["tests"]}
    unrated = texture_of[token_of(person.trials[1]["image"])]
    refusal = lab.delete(f"/textures/{unrated}")
    assert (refusal.status_code, "'pilot'" in refusal.json()["error"]["cause"]) == (409, True)
    lab.delete(f"/textures/{unrated}?confirm=true").raise_for_status()
    assert lab.get(person.trials[1]["image"]).headers["content-type"] == "image/png"
    assert person.send(*map(answer, range(1, 20)))["progress"]["completion"]
    assert len(searched(lab)) == 14

    assert lab.delete(f"/studies/{study['id']}").status_code == 409
    lab.delete(f"/studies/{study['id']}?confirm=true").raise_for_status()
    assert (searched(lab), stored_copies(library)) == ({}, set())
    assert lab.get("/studies").json()["items"] == []
