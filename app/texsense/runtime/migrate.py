"""Brings a database to the newest schema."""

from pathlib import Path

import sqlalchemy as sa
lazy from alembic import command
lazy from alembic.config import Config
lazy from filelock import FileLock

from texsense.errors import Conflict, TexsenseError
from texsense.runtime.database import Database
from texsense.runtime.failures import RESTORE_MEND
from texsense.runtime.resources import MIGRATIONS

_POSTGRES_LOCK_KEY = 0x7E85E25E


def known_schemas() -> list[str]:
    """Oldest first. Files are named for their revisions, which spares a slow Alembic import."""
    return sorted(path.name.split("_")[0] for path in (MIGRATIONS / "versions").glob("*.py"))


def migrate(database: Database, lock_file: Path) -> None:
    try:
        with database.read() as connection:
            if checked_version(connection) == known_schemas()[-1]:
                return
    except sa.exc.DatabaseError as error:
        if not database.is_sqlite or isinstance(error, sa.exc.OperationalError):
            raise
        cause = f"{database.url.database} is damaged: {error.orig}."
        raise TexsenseError(cause, mend=RESTORE_MEND) from error
    _upgrade(database, lock_file)


def checked_version(connection: sa.Connection) -> str | None:
    """None for a new database."""
    if not sa.inspect(connection).has_table("alembic_version"):
        return None
    version: str | None = connection.scalar(sa.text("SELECT version_num FROM alembic_version"))
    if version is not None and version not in known_schemas():
        raise Conflict(
            f"This library was written by a newer Texsense (schema {version}; this release "
            f"knows up to {known_schemas()[-1]}).",
            mend="Upgrade Texsense to open it.",
        )
    return version


def _upgrade(database: Database, lock_file: Path) -> None:
    config = Config()
    config.set_main_option("script_location", str(MIGRATIONS).replace("%", "%%"))
    with FileLock(lock_file):
        if database.is_sqlite:
            with database.engine.connect() as connection:
                connection.exec_driver_sql("PRAGMA journal_mode = WAL")
        with database.write() as connection:
            if not database.is_sqlite:
                connection.execute(sa.select(sa.func.pg_advisory_xact_lock(_POSTGRES_LOCK_KEY)))
            checked_version(connection)  # a newer release may have had the lock first
            config.attributes["connection"] = connection
            command.upgrade(config, "head")
