"""What a public library, a read-only token and a participant's link must not give away."""

from io import BytesIO

import pytest
from fastapi.testclient import TestClient
from hypothesis import example, given
from hypothesis import strategies as st
from PIL import ExifTags, Image, PngImagePlugin

from tests.studies.people import Person, answer, new_study, searched, stock
from tests.support import TOKEN, image_bytes, import_path
from tests.web.test_access import CLASS_OF, serve
from texsense.catalog.metadata import without_metadata

PRIVATE = "PRIVATE"
PHOTOS = {
    "baseline.jpg": {"comment": PRIVATE},
    "progressive.jpg": {"progressive": True, "restart_marker_blocks": 2},
    "flat.png": {},
    "lossy.webp": {},
    "lossless.webp": {"lossless": True},
    "converted.tif": {},
}


def photo(name):
    exif, notes = Image.Exif(), PngImagePlugin.PngInfo()
    exif[ExifTags.Base.Artist] = PRIVATE
    exif[ExifTags.Base.GPSInfo] = {ExifTags.GPS.GPSMapDatum: PRIVATE}
    notes.add_text("Author", PRIVATE)
    file = BytesIO()
    file.name = name
    image = Image.open(BytesIO(image_bytes(len(name))))
    image.save(file, exif=exif.tobytes(), xmp=PRIVATE.encode(), pnginfo=notes, **PHOTOS[name])
    return file.getvalue() + b"\xff\xd8\xff\xdb and a phone's video: " + PRIVATE.encode()


def pixels(content):
    return Image.open(BytesIO(content)).tobytes()


@pytest.fixture(scope="module")
def owner(app, tmp_path_factory):
    folder = tmp_path_factory.mktemp(PRIVATE)
    for name in PHOTOS:
        (folder / name).write_bytes(photo(name))
    import_path(app.state.library, folder, collection="photos", link=True)
    stock(app.state.library, tmp_path_factory.mktemp("more"), 8)
    serve(app, loopback=False, public_search=True, public_classify=True)
    return TestClient(app, headers={"Authorization": f"Bearer {TOKEN}"})


def test_pictures_lose_their_metadata_and_keep_their_pixels(app, owner):
    visitor = TestClient(app)
    items = visitor.get("/textures?collection=photos").json()["items"]
    assert len(items) == len(PHOTOS)
    for item in items:
        original = photo(item["name"])
        assert owner.get(item["download_url"]).content == original
        assert visitor.get(item["download_url"]).status_code == 401
        thumbnail, image = (
            visitor.get(item[url]).content for url in ("thumbnail_url", "image_url")
        )
        assert PRIVATE.encode() not in thumbnail + image, item["name"]
        assert item["format"] == "tiff" or pixels(image) == pixels(original)


@pytest.mark.parametrize("format", ["jpeg", "png", "webp"])
def test_a_file_with_no_metadata_stays_as_it_is(format):
    content = image_bytes(0, format=format)
    assert without_metadata(content, format) == content


@given(st.sampled_from([0xFE, *range(0xE1, 0xEE)]), st.binary(), st.integers(0, 2))
@example(0xED, b"Adobe_Photoshop2.5:", 0)
@example(0xE1, image_bytes(1, format="JPEG"), 1)
def test_any_note_in_a_jpeg_goes(kind, note, place):
    content = image_bytes(0, format="JPEG")
    at = content.index([b"\xff\xe0", b"\xff\xda", b"\xff\xd9"][place])
    segment = bytes([0xFF, kind]) + (len(note) + 2).to_bytes(2) + note
    assert without_metadata(content[:at] + segment + content[at:], "jpeg") == content


def test_no_public_answer_or_error_names_a_person_a_study_or_a_folder(app, owner):
    table = f"rater,image,contrast\n{PRIVATE},flat.png,3\n{PRIVATE}2,flat.png,4\n"
    for change in (
        owner.post("/ratings?group=art", files={"file": (f"{PRIVATE}.csv", table)}),
        owner.put("/textures/1/corrections", json={"person": PRIVATE, "values": {"contrast": 2}}),
        owner.post("/shortlists", json={"name": PRIVATE, "textures": [1]}),
        owner.post("/tokens", json={"name": PRIVATE}),
    ):
        change.raise_for_status()
    paths = [
        route[4:].replace("{id}", "1").replace("{name}", "x")
        for route, kind in CLASS_OF.items()
        if route.startswith("GET") and kind in ("search", "classify") and "openapi" not in route
    ]
    visitor = TestClient(app)
    for path in paths:
        for query in "", "group=art", "group=x", "study=x", "collection=x":
            found = visitor.get(f"{path}?{query}")
            assert PRIVATE.lower().encode() not in found.content.lower(), (path, query)
    batch = {"queries": [{"study": "x"}]}
    assert PRIVATE in owner.post("/retrieve", json=batch).text
    assert PRIVATE not in visitor.post("/retrieve", json=batch).text


def test_a_participant_reaches_nobody_elses_session_or_answers(app, owner):
    study = new_study(owner, stimuli=4, examples_per_attribute=0, practice_trials=0)
    link, visitor = study["open_link"], TestClient(app)
    first = Person(visitor, link, visitor="the-first-visitor")
    second = Person(visitor, link)
    first.send(sent := answer(0, 9))
    assert second.send({"undo": sent["id"]})["outcomes"] == ["refused"]
    assert second.send(sent | {"value": 1})["outcomes"] == ["stored"]
    assert second.send({"undo": sent["id"]})["outcomes"] == ["stored"]
    assert list(searched(owner, study="pilot").values()) == [(9, 1)]
    posing = {"visitor": "the-first-visitor"}
    for seen in (
        visitor.post(f"{second.link}/resume", json=posing),
        visitor.post(f"{second.link}/start", json=posing | {"consent": True}),
        visitor.post(f"{study['preview_link']}/resume", json=posing),
        visitor.post(f"{link}/resume", json={}),
        visitor.get(f"{link}/session"),
    ):
        assert seen.is_success
        assert not [text for text in (first.session["key"], sent["id"]) if text in seen.text]
    assert visitor.post(f"{link}/answers", json={"actions": [answer(1)]}).status_code == 409
    assert visitor.get(f"/participate/{first.rater}/session").status_code == 404
