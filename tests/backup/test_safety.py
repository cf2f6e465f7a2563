import errno
import gzip
import hashlib
import json
import os
import random
import shutil
import signal
import sqlite3
import tarfile
import time
from io import BytesIO
from multiprocessing import get_context
from pathlib import Path

import pytest
import sqlalchemy as sa

from tests.backup import sample
from tests.backup.state import files_of, rows_of
from tests.support import import_path, rate
from texsense.catalog.browse import list_textures
from texsense.classifiers.tables import models
from texsense.errors import BadInput, Conflict, TexsenseError
from texsense.runtime.jobs import presence
from texsense.runtime.library import Library
from texsense.runtime.tables import executors
from texsense.runtime.tokens.tables import tokens
from texsense.workflows.backup import vacancy
from texsense.workflows.backup.checking import check_backup
from texsense.workflows.backup.restoring import restore
from texsense.workflows.backup.saving import back_up


def restore_until_killed(settings, backup):
    def progress(stage, done, total):
        if stage == "Copying tables" and done == total - 1:
            os.kill(os.getpid(), signal.SIGKILL)

    restore(Library(settings), backup, replace=True, progress=progress)


def members_of(path):
    with tarfile.open(path) as archive:
        return {info.name: archive.extractfile(info).read() for info in archive}


def repacked(source, target, changes):
    """With right checksums."""
    members = members_of(source) | changes
    del members["SHA256SUMS"]
    lines = [f"{hashlib.sha256(data).hexdigest()}  {name}\n" for name, data in members.items()]
    with tarfile.open(target, "w") as archive:
        for name, data in (members | {"SHA256SUMS": "".join(lines).encode()}).items():
            (info := tarfile.TarInfo(name)).size = len(data)
            archive.addfile(info, BytesIO(data))
    return target


def with_sql(source, folder, statement):
    packed = members_of(source)["library.sqlite.gz"]
    (file := folder / "edited.sqlite").write_bytes(gzip.decompress(packed))
    connection = sqlite3.connect(file, isolation_level=None)
    connection.execute(statement)
    connection.close()
    changes = {"library.sqlite.gz": gzip.compress(file.read_bytes(), 1)}
    return repacked(source, folder / "edited.tar", changes)


def stocked(library, tmp_path, count=2):
    names = [f"{number}.png" for number in range(count)]
    import_path(library, sample.write_small(tmp_path / "old", names, 100))
    return rows_of(library), files_of(library)


def test_a_library_stays_whole_until_a_restore_that_was_asked_for_ends(original, library, tmp_path):
    rows, files = stocked(library, tmp_path)
    with pytest.raises(Conflict, match="2 textures"):
        restore(library, original.backup)
    orphaned = with_sql(original.backup, tmp_path, "UPDATE ratings SET texture_id = 999")
    with pytest.raises(TexsenseError, match=r"(?i)Nothing was restored: .*foreign key"):
        restore(library, orphaned, replace=True)
    assert (rows_of(library), files_of(library)) == (rows, files)

    child = get_context("spawn").Process(
        target=restore_until_killed, args=(library.settings, original.backup), daemon=True
    )
    child.start()
    child.join(120)
    assert child.exitcode == -signal.SIGKILL
    assert rows_of(library) == rows
    assert files.items() <= files_of(library).items()

    restore(library, original.backup, replace=True)
    assert files_of(library) == files_of(original.library)
    assert not (library.settings.data_dir / "backup.partial").exists()


@pytest.mark.parametrize("new_settings", ["postgresql"], indirect=True)
def test_a_server_that_went_unnoticed_answers_from_the_new_library(
    original, library, app, tmp_path
):
    question = "/retrieve?contrast=8&k=30"
    expected = sample.client_of(app, original.library).get(question).json()
    stocked(library, tmp_path, 21)
    client = sample.client_of(app, library)
    assert client.get(question).json() != expected
    restore(library, original.backup, replace=True)
    assert client.get(question).json() == expected


def test_a_running_server_is_refused_and_a_killed_one_waited_out(original, empty, monkeypatch):
    def beat(_seconds=None):
        with empty.database.write() as connection:
            connection.execute(sa.delete(executors))
            row = {"id": "server", "takes_jobs": True, "heartbeat_at": time.time()}
            connection.execute(sa.insert(executors).values(row))

    beat()
    with monkeypatch.context() as patch:
        patch.setattr(vacancy.time, "sleep", beat)
        with pytest.raises(Conflict, match="is using this library"):
            restore(empty, original.backup)
    monkeypatch.setattr(presence, "SILENCE_MEANS_DEAD_SECONDS", 0.1)
    with pytest.raises(Conflict, match="is using this library"):  # one that starts meanwhile
        restore(empty, original.backup, progress=lambda stage, *_: "Check" in stage and beat())
    assert restore(empty, original.backup).rows["textures"] == 18


def test_damage_anywhere_is_found(original, tmp_path):
    whole, rng, path = original.backup.read_bytes(), random.Random(0), tmp_path / "damaged.tar"
    with tarfile.open(original.backup) as archive:
        spans = [(info.offset, info.offset_data, info.size) for info in archive if info.size]
    for header, start, size in [*spans[:2], *rng.sample(spans, 4), *spans[-3:]]:
        for place in (header + rng.randrange(140), start + rng.randrange(size)):
            flipped = whole[:place] + bytes([whole[place] ^ 1]) + whole[place + 1 :]
            for content in (flipped, whole[:place]):
                path.write_bytes(content)
                with pytest.raises((BadInput, Conflict)):
                    check_backup(path)


def test_unsound_backups_change_nothing(original, empty, tmp_path):
    before, path = stocked(empty, tmp_path), tmp_path / "other.tar"
    members = members_of(original.backup)
    header = json.loads(members["backup.json"])
    an_original = next(name for name in members if "originals" in name)
    for changes, message in [
        ({"files/../../escaped": b"x"}, "could lead out"),
        ({"files//escaped": b"x"}, "could lead out"),
        ({"files/..\\escaped": b"x"}, "could lead out"),
        ({an_original: b"x"}, "not as it was written"),
        ({"library.sqlite.gz": b"x"}, "can't be unpacked"),
        ({"library.sqlite.gz": gzip.compress(b"")}, "damaged"),
        ({"library.sqlite.gz": gzip.compress(b"x" * 999)}, "damaged"),
        ({"backup.json": json.dumps(header | {"format": 99}).encode()}, "newer Texsense"),
        ({"backup.json": json.dumps(header | {"schema_version": "9999"}).encode()}, "newer"),
    ]:
        with pytest.raises(TexsenseError, match=message):
            restore(empty, repacked(original.backup, path, changes), replace=True)
    climbing = with_sql(original.backup, tmp_path, "UPDATE model_versions SET weights_key = '../x'")
    with pytest.raises(BadInput, match="could lead out"):
        restore(empty, climbing, replace=True)
    with pytest.raises(BadInput, match="not a Texsense backup"):
        restore(empty, tmp_path / "old/0.png", replace=True)
    assert (rows_of(empty), files_of(empty)) == before
    assert not list(tmp_path.rglob("escaped"))


def test_a_backup_of_the_wrong_place_never_replaces_a_good_one(original, empty, tmp_path):
    good = Path(shutil.copy(original.backup, tmp_path))
    Path(back_up(empty, good, replace=True).kept).replace(good)
    restore(empty, good)
    storeless = Library(empty.settings.model_copy(update={"storage_url": str(tmp_path / "none")}))
    with pytest.raises(Conflict, match="store is not the one"):
        back_up(storeless, good, replace=True)
    storeless.accept_store()
    Path(back_up(storeless, good, replace=True).kept).replace(good)
    storeless.close()
    assert good.read_bytes() == original.backup.read_bytes()
    assert back_up(empty, good, replace=True).rows["textures"] == 18


def test_a_backup_that_holds_what_the_library_has_lost_is_set_aside(empty, tmp_path):
    folder = sample.write_small(tmp_path / "linked", ["rated.png", "plain.png", "later.png"])
    import_path(empty, folder, link=True)
    ids = {texture.name: texture.id for texture in list_textures(empty)[1]}
    rate(empty, [("art", "r1", ids["rated.png"], "contrast", 5)])
    good = Path(back_up(empty, tmp_path / "b.tar").file)
    rate(empty, [("art", "r1", ids["later.png"], "contrast", 5)])
    (folder / "later.png").unlink()  # which the earlier backup lacks as well
    made = back_up(empty, good, replace=True)
    assert (made.missing.count, made.kept) == (1, None)
    earlier = good.read_bytes()
    shutil.rmtree(folder)
    made = back_up(empty, good, replace=True)
    assert (made.missing.count, Path(made.kept).read_bytes()) == (2, earlier)
    assert back_up(empty, good, replace=True).kept is None


def test_a_failed_backup_leaves_the_earlier_one(empty, tmp_path, monkeypatch):
    (folder := tmp_path / "backups").mkdir()
    back_up(empty, folder / "b.tar")
    earlier = (folder / "b.tar").read_bytes()

    def full(_handle):
        raise OSError(errno.ENOSPC, "No space left on device")

    monkeypatch.setattr(os, "fsync", full)
    with pytest.raises(TexsenseError, match="No backup was made: a disk is full"):
        back_up(empty, folder / "b.tar", replace=True)
    assert {path.name: path.read_bytes() for path in folder.iterdir()} == {"b.tar": earlier}
    with pytest.raises(Conflict, match="is no backup"):
        back_up(empty, empty.settings.data_dir / "library.sqlite", replace=True)


def test_a_damaged_database_says_what_to_do(empty):
    empty.close()
    (empty.settings.data_dir / "library.sqlite").write_bytes(b"rot" * 999)
    with pytest.raises(TexsenseError, match=r"is damaged.*texsense restore"):
        Library(empty.settings)


def test_a_library_that_holds_only_a_model_is_not_empty(original, empty):
    with empty.database.write() as connection:
        connection.execute(sa.insert(models).values(name="m", served_version=1, last_version=1))
    with pytest.raises(Conflict, match="library here already"):
        restore(empty, original.backup)


def test_tokens_stay_with_the_installation(empty, tmp_path):
    row = {
        "name": "a",
        "access": "full",
        "token_digest": "x",
        "cookie_digest": "y",
        "created_at": 0,
    }
    with empty.database.write() as connection:
        connection.execute(sa.insert(tokens).values(row))
    back_up(empty, tmp_path / "b.tar")
    with empty.database.write() as connection:
        connection.execute(sa.update(tokens).values(name="later"))
    restore(empty, tmp_path / "b.tar")
    assert [token[0] for token in rows_of(empty)["tokens"]] == ["later"]
