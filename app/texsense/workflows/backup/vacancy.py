"""Whether a library may be restored over: what it holds, and who has it open."""

import time

import sqlalchemy as sa

from texsense.catalog.tables import textures
from texsense.errors import Conflict
from texsense.runtime.database import current_revision
from texsense.runtime.jobs.presence import roll_call
from texsense.runtime.library import Library
from texsense.runtime.tables import executors
from texsense.workflows.backup.rows import NOT_COPIED

# Tables with rows from the start, which change only with the revision, and mere bookkeeping.
_NOT_USERS_WORK = {"library_state", "attributes", "rater_groups", "estimates_checked"}
_NOT_USERS_WORK |= {"jobs", "features", *NOT_COPIED}
_POLL_SECONDS = 0.2


def require_empty(connection: sa.Connection) -> None:
    names = set(sa.inspect(connection).get_table_names()) - _NOT_USERS_WORK
    has_rows = (sa.select(1).select_from(sa.table(name)).limit(1) for name in names)
    if current_revision(connection) or any(map(connection.scalar, has_rows)):
        count = connection.scalar(sa.select(sa.func.count()).select_from(textures))
        raise Conflict(
            f"There is a library here already, with {count:,} textures.",
            field="replace",
            mend="Set TEXSENSE_DATA_DIR, and TEXSENSE_DATABASE_URL if you use it, to a new place, "
            "or add --replace to delete this library for good.",
        )


def await_silence(library: Library) -> float:
    """The time of the last heartbeat. A killed process leaves one, but no more follow."""
    with library.database.read() as connection:
        last = _last_heartbeat(connection)
    while roll_call(library)[0]:
        time.sleep(_POLL_SECONDS)
        with library.database.read() as connection:
            require_silence(connection, since=last)
    return last


def require_silence(connection: sa.Connection, *, since: float) -> None:
    if _last_heartbeat(connection) > since:
        raise Conflict(
            "A server, a worker or a command is using this library.",
            mend="Stop it, then restore.",
        )


def _last_heartbeat(connection: sa.Connection) -> float:
    return connection.scalar(sa.select(sa.func.max(executors.c.heartbeat_at))) or 0.0
