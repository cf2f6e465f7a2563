"""Puts a backup's rows in the place of a library's, within one transaction."""

from collections.abc import Sequence

import sqlalchemy as sa

from texsense.catalog.tables import deleted_textures, textures
from texsense.errors import TexsenseError
from texsense.runtime.database import current_revision
from texsense.runtime.jobs.records import UNFINISHED
from texsense.runtime.tables import jobs, library_state
from texsense.workflows.backup.records import Progress
from texsense.workflows.backup.rows import replace_rows, sql_names

_STOPPED = TexsenseError(
    "The job was unfinished when this library's backup was made.", mend="Start it again."
)
_earlier = sa.table("earlier_textures", sa.column("id"))


def keep_writers_out(target: sa.Connection, tables: Sequence[sa.Table]) -> None:
    if target.dialect.name != "sqlite":  # where a write has the database to itself anyway
        target.exec_driver_sql(f"LOCK TABLE {sql_names(target, tables)} IN EXCLUSIVE MODE")


def swap_rows(
    tables: Sequence[sa.Table], source: sa.Connection, target: sa.Connection, progress: Progress
) -> list[str]:
    """The titles of the jobs that were under way. Their steps and uploads are not in a backup."""
    before = current_revision(target)
    target.exec_driver_sql(f"CREATE TEMPORARY TABLE {_earlier.name} AS SELECT id FROM textures")
    replace_rows(tables, source, target, progress)
    if before:
        _tell_searchers(target, max(before, current_revision(target)) + 1)
    target.exec_driver_sql(f"DROP TABLE {_earlier.name}")
    if target.dialect.name != "sqlite":  # or the first searches are planned for empty tables
        target.exec_driver_sql(f"ANALYZE {sql_names(target, tables)}")
    stop = sa.update(jobs).where(jobs.c.status.in_(UNFINISHED))
    stop = stop.values(status="failed", error=_STOPPED.describe())
    return list(target.scalars(stop.returning(jobs.c.title)))


def _tell_searchers(target: sa.Connection, revision: int) -> None:
    """A server whose worker is not up goes unnoticed. To it, this is one large change."""
    # With no collection or digest, so that no rescan takes them for a user's deletions.
    gone = sa.select(_earlier.c.id, sa.literal(0), sa.literal(""), sa.literal(revision)).where(
        ~sa.exists().where(textures.c.id == _earlier.c.id),
        ~sa.exists().where(deleted_textures.c.id == _earlier.c.id),
    )
    target.execute(sa.insert(deleted_textures).from_select(deleted_textures.c.keys(), gone))
    for table in (textures, deleted_textures, library_state):
        target.execute(sa.update(table).values(revision=revision))
