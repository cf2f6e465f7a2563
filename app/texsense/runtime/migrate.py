"""Brings a database to the newest schema."""

from pathlib import Path

import sqlalchemy as sa

from texsense.errors import Conflict
from texsense.runtime.database import Database
from texsense.runtime.resources import MIGRATIONS

_POSTGRES_LOCK_KEY = 0x7E85E25E


def migrate(database: Database, lock_file: Path) -> None:
    # Files are named for their revisions, so the usual case needs no slow Alembic import.
    known = sorted(path.name.split("_")[0] for path in (MIGRATIONS / "versions").glob("*.py"))
    version = _stored_version(database)
    if version == known[-1]:
        return
    if version is not None and version not in known:
        raise Conflict(
            f"This library was written by a newer Texsense (schema {version}).",
            mend="Upgrade Texsense to open it.",
        )
    _upgrade(database, lock_file)


def _stored_version(database: Database) -> str | None:
    with database.read() as connection:
        if not sa.inspect(connection).has_table("alembic_version"):
            return None
        version: str | None = connection.scalar(sa.text("SELECT version_num FROM alembic_version"))
        return version


def _upgrade(database: Database, lock_file: Path) -> None:
    from alembic import command
    from alembic.config import Config
    from filelock import FileLock

    config = Config()
    config.set_main_option("script_location", str(MIGRATIONS).replace("%", "%%"))
    with FileLock(lock_file):
        if database.is_sqlite:
            with database.engine.connect() as connection:
                connection.exec_driver_sql("PRAGMA journal_mode = WAL")
        with database.write() as connection:
            if not database.is_sqlite:
                connection.execute(sa.select(sa.func.pg_advisory_xact_lock(_POSTGRES_LOCK_KEY)))
            config.attributes["connection"] = connection
            command.upgrade(config, "head")
