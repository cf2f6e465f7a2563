"""Processes that migrate one database at once, and a database that a newer release has."""

import json
import subprocess

from typer.testing import CliRunner

from tests.backup.state import rows_of
from tests.backup.store_version import STORED
from tests.faults.traps import kill
from tests.support import environment, start_cli, write_images
from texsense.catalog.browse import list_textures
from texsense.cli.main import app as command
from texsense.errors import Conflict
from texsense.runtime.library import Library

SEEDED = ("alembic_version", "attributes", "rater_groups")


def test_two_wait_behind_one_that_is_killed_halfway(new_settings, library, traps, tmp_path):
    settings = new_settings(migrated=False)

    def start(name, *args):
        # With PostgreSQL each is as on a machine of its own, where no lock file helps.
        data_dir = tmp_path / name if settings.database_url else settings.data_dir
        env = traps.env | {
            "TEXSENSE_DATABASE_URL": settings.database_url or "",
            "TEXSENSE_STORAGE_URL": str(settings.data_dir / "files"),
        }
        return start_cli(data_dir, *args, env=env, stdout=subprocess.PIPE)

    halfway = traps.arm("statement", "CREATE TABLE study_answers")
    first = start("first", "collections", "list")
    halfway.caught()
    others, waiting = [], []
    for seed, name in enumerate(("second", "third")):
        waiting.append(traps.arm("lock", "migration.lock"))  # it has found no schema
        folder = write_images(tmp_path / "images" / name, ["a.png"], first_seed=seed)
        others.append(start(name, "import", folder, "--json"))
        waiting[-1].caught()
    for trap in waiting:
        trap.release()
    kill(first.pid)
    first.communicate()

    assert [json.loads(each.communicate(timeout=180)[0]).get("added") for each in others] == [1, 1]
    migrated = Library(settings)
    given, expected = rows_of(migrated), rows_of(library)
    assert given.keys() == expected.keys()
    assert [given[table] for table in SEEDED] == [expected[table] for table in SEEDED]
    assert (len(given["library_state"]), list_textures(migrated)[0]) == (1, 2)
    migrated.close()


def test_every_way_in_refuses_a_newer_database_and_leaves_it_alone(library, tmp_path):
    with library.database.write() as connection:
        connection.exec_driver_sql("UPDATE alembic_version SET version_num = '9999'")
    before = rows_of(library)
    for args in (
        ["serve", "--port", "0"],
        ["worker"],
        ["search", "contrast=5"],
        ["backup", tmp_path / "backup.tar"],
        ["restore", min(STORED.iterdir()) / "backup.tar", "--replace"],
    ):
        error = (
            CliRunner().invoke(command, list(map(str, args)), env=environment(library)).exception
        )
        assert isinstance(error, Conflict)
        assert "newer Texsense (schema 9999" in error.cause
        assert error.mend == "Upgrade Texsense to open it."
    assert rows_of(library) == before
