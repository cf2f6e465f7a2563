import importlib
import subprocess
from pathlib import Path

import pytest
from alembic.autogenerate import compare_metadata
from alembic.migration import MigrationContext

import texsense
from tests.support import start_cli
from texsense.errors import Conflict
from texsense.runtime.library import Library
from texsense.runtime.tables import metadata


def test_migrations_build_the_schema_that_the_code_declares(library):
    package = Path(texsense.__file__).parent
    for path in package.rglob("tables.py"):
        importlib.import_module(".".join(path.relative_to(package.parent).with_suffix("").parts))
    with library.database.read() as connection:
        assert compare_metadata(MigrationContext.configure(connection), metadata) == []


def test_a_library_from_a_newer_release_is_left_alone(library):
    with library.database.write() as connection:
        connection.exec_driver_sql("UPDATE alembic_version SET version_num = '9999'")
    with pytest.raises(Conflict, match="newer Texsense"):
        Library(library.settings)


def test_several_processes_can_be_the_first(new_settings):
    settings = new_settings(migrated=False)
    env = {"TEXSENSE_DATABASE_URL": settings.database_url or ""}
    command = [settings.data_dir, "collections", "list", "--json"]
    processes = [start_cli(*command, env=env, stdout=subprocess.PIPE) for _ in range(3)]
    assert [process.communicate()[0].strip() for process in processes] == [b"[]"] * 3
