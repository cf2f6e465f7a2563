import json
import shutil
import stat
import tracemalloc
from io import BytesIO
from pathlib import Path

import pytest
import sqlalchemy as sa
from typer.testing import CliRunner

from tests.backup import sample
from tests.backup.state import files_of, rows_of
from tests.backup.store_version import own_settings
from tests.support import InlineJob, import_path, rate
from texsense.catalog.browse import get_texture, list_textures
from texsense.catalog.files import original_key, read_main_file
from texsense.catalog.renditions import thumbnail
from texsense.classifiers.tables import model_versions
from texsense.classifiers.weights import keep_stream
from texsense.cli.main import app as command
from texsense.estimates.staleness import is_up_to_date
from texsense.runtime import migrate
from texsense.runtime.jobs.records import JobRequest, create_job, get_job
from texsense.runtime.library import Library
from texsense.workflows.backup.archive import HEADER, Writer, read_members
from texsense.workflows.backup.checking import check_backup
from texsense.workflows.backup.restoring import restore
from texsense.workflows.backup.rows import NOT_COPIED
from texsense.workflows.backup.saving import back_up
from texsense.workflows.deleting import delete_textures
from texsense.workflows.indexing import needs_indexing, run_index

LEFT_OUT = {
    "alembic_version": "The database that is restored into has its own schema.",
    "executors": "Heartbeats of running processes.",
    "file_store": "The mark of this installation's store.",
    "tokens": "A restore must not bring a revoked token back.",
}


def names_of(library):
    return {texture.name: texture.id for texture in list_textures(library)[1]}


on_postgresql = pytest.mark.parametrize("new_settings", ["postgresql"], indirect=True)


def carried_rows(library):
    return {name: rows for name, rows in rows_of(library).items() if name not in LEFT_OUT}


def test_each_table_is_shown_to_be_carried_or_is_declared_as_left_out(original):
    """Give a new table rows in sample.py, which the next test follows, or a reason in LEFT_OUT."""
    assert LEFT_OUT.keys() == NOT_COPIED
    assert [name for name, rows in carried_rows(original.library).items() if not rows] == []
    assert check_backup(original.backup).rows == {
        name: len(rows) for name, rows in carried_rows(original.library).items()
    }


@on_postgresql
def test_every_row_and_file_goes_to_postgresql_and_back(original, library, empty, tmp_path):
    restore(library, original.backup)
    restore(empty, Path(back_up(library, tmp_path / "again.tar").file))
    rows, files = carried_rows(original.library), files_of(original.library)
    for copy in (library, empty):
        assert (carried_rows(copy), files_of(copy)) == (rows, files)
        assert is_up_to_date(copy) == is_up_to_date(original.library)
        import_path(copy, sample.write_small(tmp_path / "new", ["new.png"], 50))
        assert names_of(copy)["new.png"] == 20  # 19 was deleted
        rate(copy, [("art", "r1", 20, "contrast", 5)])


@on_postgresql
def test_a_later_table_is_carried_and_an_earlier_backup_is_migrated(
    original, new_settings, tmp_path, monkeypatch
):
    newest = migrate.known_schemas()[-1]
    later = shutil.copytree(migrate.MIGRATIONS, tmp_path / "migrations")
    (later / "versions/9000_notes.py").write_text(
        "import sqlalchemy as sa\nfrom alembic import op\n"
        f"revision, down_revision = '9000', '{newest}'\n"
        "def upgrade():\n"
        "    op.create_table('order', sa.Column('id', sa.Integer, primary_key=True),\n"
        "        sa.Column('user', sa.Text), sa.Column('body', sa.JSON))\n"
        '    op.execute(\'INSERT INTO "order" ("user") SELECT name FROM collections\')\n'
    )
    monkeypatch.setattr(migrate, "MIGRATIONS", later)
    first, second = Library(new_settings()), Library(new_settings())
    assert restore(first, original.backup).schema_version == newest
    with first.database.write() as connection:
        add = sa.text('INSERT INTO "order" ("user", body) VALUES (:user, \'null\')')
        connection.execute(add, {"user": "\t\\N\n纹理"})
    restore(second, Path(back_up(first, tmp_path).file))
    with second.database.read() as connection:
        kept = connection.exec_driver_sql('SELECT "user", body IS NULL FROM "order"').all()
    assert set(kept) == {("swatches", True), ("others", True), ("\t\\N\n纹理", False)}
    first.close()
    second.close()


@on_postgresql
def test_rated_linked_files_are_taken_in_and_the_others_listed(library, empty, tmp_path):
    names = ["rated.png", "edited.png", "away.png", "plain.png"]
    folder = sample.write_small(tmp_path / "linked", names)
    import_path(library, folder, link=True)
    ids, content = names_of(library), (folder / "rated.png").read_bytes()
    rate(library, [("art", "r1", ids[name], "contrast", 5) for name in names[:3]])
    sample.write_small(folder, ["edited.png"], 9)
    (folder / "away.png").unlink()
    made = back_up(library, tmp_path / "backup.tar")
    assert sorted(made.linked.names) == sorted(str(folder / name) for name in names[1:])
    assert sorted(made.missing.names) == sorted(str(folder / name) for name in names[1:3])
    shutil.rmtree(folder)
    assert restore(empty, Path(made.file)).linked_out_of_reach.count == 3
    assert read_main_file(empty, ids["rated.png"]) == content
    plain = get_texture(empty, ids["plain.png"])
    assert thumbnail(empty, plain) == thumbnail(library, plain)


def test_deletions_and_imports_during_a_backup_leave_it_whole(library, empty, tmp_path):
    import_path(library, sample.write_small(tmp_path / "a", ["1.png", "2.png", "3.png"]))
    acted = set()

    def meddle(stage, _done, _total):
        if stage == "Copying files" and stage not in acted:
            delete_textures(library, [names_of(library)["2.png"]])
            import_path(library, sample.write_small(tmp_path / "b", ["4.png"], 4))
        elif stage == "Copying tables" and stage not in acted:  # after the backup's moment
            delete_textures(library, [names_of(library)["1.png"]])
            rate(library, [("art", "r1", names_of(library)["3.png"], "contrast", 5)])
        acted.add(stage)

    made = back_up(library, tmp_path / "backup.tar", progress=meddle)
    restore(empty, Path(made.file))
    assert (made.missing.count, made.rows["ratings"]) == (0, 0)
    assert sorted(names_of(empty)) == ["1.png", "3.png", "4.png"]
    for name, texture_id in names_of(empty).items():
        assert read_main_file(empty, texture_id) == next(tmp_path.glob(f"?/{name}")).read_bytes()


def test_a_lost_or_rotten_original_is_named(original, empty, tmp_path):
    restore(empty, original.backup)
    lost, rotten = get_texture(empty, 1), get_texture(empty, 2)
    empty.store.delete(original_key(lost.digest))
    empty.store.write(original_key(rotten.digest), b"rot")
    made = back_up(empty, tmp_path / "backup.tar")
    assert sorted(made.missing.names) == [f"swatches/{each.name}" for each in (lost, rotten)]
    restore(empty, original.backup, replace=True)
    assert files_of(empty) == files_of(original.library)


def test_another_store_weights_indexes_and_jobs(original, empty, tmp_path):
    remote = {"storage_url": f"memory://{tmp_path.name}"}
    library = Library(own_settings(tmp_path / "remote").model_copy(update=remote))
    restore(library, original.backup)
    weights = bytes(3 << 20)
    key = keep_stream(library, BytesIO(weights))
    with library.database.write() as connection:
        connection.execute(sa.update(model_versions).values(weights_key=key))
    delete_textures(library, list(range(2, 19)), confirm=True)
    run_index(library, InlineJob(), descriptor="lbp")
    job = create_job(library, JobRequest(kind="import", title="Import", params={}))

    restored = restore(empty, Path(back_up(library, tmp_path / "backup.tar").file))
    assert empty.store.read(key) == weights
    assert not needs_indexing(empty, "lbp")
    assert restored.stopped_jobs == ["Import"]
    assert get_job(empty, job.id).error["mend"] == "Start it again."
    library.store.write(key, b"rot")
    assert back_up(library, tmp_path / "rot.tar").missing.names == [f"{key}, of the model grain"]
    library.store.delete(key)
    library.close()


def test_memory_grows_with_neither_the_size_nor_the_number_of_files(tmp_path):
    tracemalloc.start()
    with (tmp_path / "tar").open("w+b") as file, (tmp_path / "sums").open("w+b") as checksums:
        archive = Writer(file, checksums)
        archive.add(HEADER, (bytes(1 << 20) for _ in range(12)))
        for number in range(300):
            archive.add(f"files/{number}", [b"x"])
        archive.finish()
        held = [tracemalloc.get_traced_memory()[0] for _ in read_members(file)]
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 4 << 20
    assert held[-1] - held[10] < 50_000


def test_the_commands(original, tmp_path):
    def run(folder, *args):
        env = {"TEXSENSE_DATA_DIR": str(tmp_path / folder)}
        return CliRunner().invoke(command, list(map(str, args)), env=env)

    assert "is sound" in run("a", "restore", original.backup, "--check").stdout
    assert not (tmp_path / "a").exists()
    assert "textures 18" in run("a", "restore", original.backup).stdout
    made = json.loads(run("a", "backup", tmp_path / "b.tar", "--json").stdout)
    assert (made["rows"]["snapshots"], made["linked"]["count"]) == (1, 0)
    assert stat.S_IMODE((tmp_path / "b.tar").stat().st_mode) == 0o600
    assert "--replace" in run("a", "backup", tmp_path / "b.tar").exception.mend
    assert "--replace" in run("a", "restore", tmp_path / "b.tar").exception.mend
