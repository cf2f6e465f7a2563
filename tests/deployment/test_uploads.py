"""Uploads wait in the store, where any process can read each file by itself."""

import json
import random
import time
import zipfile
from contextlib import suppress
from io import BytesIO

import pytest

from tests.support import image_bytes, write_images
from texsense.catalog import uploads
from texsense.catalog.scan import open_source, reopen
from texsense.errors import BadInput, Conflict, NotFound
from texsense.runtime.jobs.queue import submit
from texsense.vision.decoding import UnreadableImage
from texsense.workflows.importing import upload_request

pytestmark = pytest.mark.parametrize("new_settings", ["sqlite"], indirect=True)


def stage(library, files, upload=None):
    return uploads.stage_files(library, [(name, BytesIO(data)) for name, data in files], upload)


def zipped(files, method=zipfile.ZIP_DEFLATED):
    with zipfile.ZipFile(packed := BytesIO(), "w", method) as archive:
        for name, content in files.items():
            with archive.open(name, "w", force_zip64=True) as member:  # its two headers then differ
                member.write(content)
    return packed.getvalue()


def through_records(library, source):
    records = json.loads(json.dumps([entry.record() for entry in source.entries]))
    entries = [reopen(library, record) for record in records]
    assert entries == source.entries
    return {entry.path: entry.read_image() for entry in entries}


def test_every_file_is_read_again_from_its_record(library, tmp_path):
    images = {f"wood/{seed}.png": image_bytes(seed) for seed in range(3)}
    (tmp_path / "z.zip").write_bytes(b"a stub that unpacks it" + zipped(images))
    for path in (tmp_path / "z.zip", write_images(tmp_path / "folder", images)):
        with open_source(path) as source:
            assert through_records(library, source) == images
    packed = [("a/z.zip", zipped(images)), ("b/z.zip", zipped(images, zipfile.ZIP_STORED))]
    source = uploads.list_upload(library, stage(library, [*images.items(), *packed]))
    expected = {folder + name: images[name] for folder in ("", "a/", "b/") for name in images}
    assert through_records(library, source) == expected


def test_no_file_takes_the_place_of_another(library):
    rng, upload, sent = random.Random(0), None, []
    names = ["a.png", "a (2).png", "a.png/a.png", "b", ".hidden/a.png"]
    for _ in range(6):
        batch = [(rng.choice(names), rng.randbytes(rng.randrange(9))) for _ in range(8)]
        upload = stage(library, batch, upload)
        sent += [content for name, content in batch if not name.startswith(".")]
    listed = {entry.path: entry for entry in uploads.list_upload(library, upload).entries}
    assert sorted(entry.open().read() for entry in listed.values()) == sorted(sent)


def test_a_damaged_zip_never_gives_wrong_bytes(library):
    rng, images = (
        random.Random(0),
        {"a.png": image_bytes(0, size=(4, 4)), "b.png": image_bytes(1, size=(4, 4))},
    )
    packs = []
    for number in range(300):
        packed = bytearray(zipped(images))
        packed[rng.randrange(len(packed))] = rng.randrange(256)
        packs.append((f"{number}/z.zip", packed))
    read = 0
    for entry in uploads.list_upload(library, stage(library, packs)).entries:
        with suppress(UnreadableImage):
            assert entry.read_image() in images.values()
            read += 1
    assert 300 < read < 600


def test_a_refused_batch_adds_nothing(library):
    upload = stage(library, [("a.png", b"a")])
    with pytest.raises(BadInput):
        stage(library, [("b.png", b"b"), ("../c.png", b"c")], upload)
    submit(library, upload_request(upload, collection="new", label_depth=1))
    with pytest.raises(Conflict, match="has begun"):
        stage(library, [("late.png", b"it would be discarded unread")], upload)
    assert [entry.path for entry in uploads.list_upload(library, upload).entries] == ["a.png"]


def test_only_abandoned_uploads_are_discarded(library, monkeypatch):
    with monkeypatch.context() as earlier:
        moment = time.time_ns() - 8 * 24 * 3600 * 10**9
        earlier.setattr(time, "time_ns", lambda: moment)
        abandoned, awaited, continued = (stage(library, [("a.png", b"a")]) for _ in range(3))
    submit(library, upload_request(awaited, collection="new", label_depth=1))
    stage(library, [("b.png", b"b")], continued)
    uploads.discard_abandoned(library)
    left = library.settings.data_dir / "files" / "uploads"
    assert {folder.name for folder in left.iterdir()} == {awaited, continued}
    with pytest.raises(NotFound):
        uploads.list_upload(library, abandoned)
