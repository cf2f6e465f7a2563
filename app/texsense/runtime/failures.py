"""Failures of the disk, the database and the store: no fault of the input or of Texsense."""

import errno

import sqlalchemy as sa

from texsense.errors import TexsenseError, Unavailable

DATABASE_FAILURES = (
    sa.exc.OperationalError,
    sa.exc.InterfaceError,
    sa.exc.InternalError,
    sa.exc.TimeoutError,  # the wait for a free connection
)
RESTORE_MEND = "Move the database's file away with its -wal file, then use `texsense restore`."

# The second is what opening a database on a full disk gives.
_SQLITE_FULL = ("SQLITE_FULL", "SQLITE_IOERR_SHMSIZE")
_SQLITE_DAMAGED = ("SQLITE_CORRUPT", "SQLITE_NOTADB")
_SQLITE_BUSY = ("SQLITE_BUSY", "SQLITE_LOCKED", "SQLITE_PROTOCOL")
_POSTGRES_FULL = "53100"
# A lost connection, a paused write, a deadlock, too many clients, and a restarting server.
_POSTGRES_AWAY = ("08", "25P03", "40", "53300", "57P")


class StoreFailure(Exception):
    """No TexsenseError, which work on many files takes for the fault of one, and skips it."""

    def __init__(self, error: Unavailable, may_pass: bool) -> None:
        super().__init__(error, may_pass)
        self.error, self.may_pass = error, may_pass

    def __str__(self) -> str:
        return str(self.error)


def is_disk_full(error: BaseException | None) -> bool:
    """Looks through the errors that were raised from it, too."""
    return error is not None and (
        getattr(error, "errno", None) in (errno.ENOSPC, errno.EDQUOT)
        or getattr(error, "sqlite_errorname", None) in _SQLITE_FULL
        or getattr(error, "sqlstate", None) == _POSTGRES_FULL
        or is_disk_full(error.__cause__)
    )


def is_outage(error: BaseException) -> bool:
    """The database or the store is out of reach or busy, so the same work may succeed later."""
    if isinstance(error, StoreFailure):
        return error.may_pass
    if not isinstance(error, DATABASE_FAILURES):
        return False
    if name := _sqlite_name(error):
        return name.startswith(_SQLITE_BUSY)
    state: str | None = getattr(getattr(error, "orig", None), "sqlstate", None)
    return state is None or state.startswith(_POSTGRES_AWAY)  # with none, no server answered


def first_line(error: BaseException) -> str:
    """A database's error without its statement, whose values would be users' data."""
    return str(getattr(error, "orig", error)).partition("\n")[0]


def explain_failure(error: BaseException) -> TexsenseError | None:
    """None for any other error."""
    if isinstance(error, StoreFailure):
        return error.error
    if is_disk_full(error):
        return Unavailable("The disk is full.", mend="Try again once there is room.")
    if is_outage(error):
        return Unavailable("The database can't be used now.", mend="Try again.")
    if _sqlite_name(error).startswith(_SQLITE_DAMAGED):
        # It may be the jobs' own file, which a start replaces.
        mend = f"Start Texsense again. If that doesn't help: {RESTORE_MEND}"
        return TexsenseError(f"The database is damaged: {first_line(error)}.", mend=mend)
    if isinstance(error, DATABASE_FAILURES):
        return Unavailable(f"The database failed: {first_line(error)}.", mend="Try again.")
    return None


def _sqlite_name(error: BaseException) -> str:
    return getattr(getattr(error, "orig", None), "sqlite_errorname", "")
