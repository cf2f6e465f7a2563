"""Failures of the disk and the database, which are no fault of the input or of Texsense."""

import errno

import sqlalchemy as sa

from texsense.errors import TexsenseError, Unavailable

# The last is the wait for a free connection.
DATABASE_FAILURES = (sa.exc.OperationalError, sa.exc.InterfaceError, sa.exc.TimeoutError)
RESTORE_MEND = "Move library.sqlite away with its -wal file, then use `texsense restore`."

# The second is what opening a database on a full disk gives.
_SQLITE_FULL = ("SQLITE_FULL", "SQLITE_IOERR_SHMSIZE")
_SQLITE_DAMAGED = ("SQLITE_CORRUPT", "SQLITE_CORRUPT_INDEX", "SQLITE_NOTADB")
_POSTGRES_FULL = "53100"


def is_disk_full(error: BaseException | None) -> bool:
    """Looks through the errors that were raised from it, too."""
    return error is not None and (
        getattr(error, "errno", None) in (errno.ENOSPC, errno.EDQUOT)
        or getattr(error, "sqlite_errorname", None) in _SQLITE_FULL
        or getattr(error, "sqlstate", None) == _POSTGRES_FULL
        or is_disk_full(error.__cause__)
    )


def is_outage(error: BaseException) -> bool:
    """The database is restarting, out of reach or busy, so the same work may succeed later."""
    return isinstance(error, DATABASE_FAILURES) and not is_disk_full(error)


def first_line(error: BaseException) -> str:
    """A database's error without its statement, whose values would be users' data."""
    return str(getattr(error, "orig", error)).partition("\n")[0]


def explain_failure(error: BaseException) -> TexsenseError | None:
    """None for any other error."""
    if is_disk_full(error):
        return Unavailable("The disk is full.", mend="Try again once there is room.")
    if is_outage(error):
        return Unavailable("The database can't be used now.", mend="Try again.")
    if getattr(getattr(error, "orig", None), "sqlite_errorname", None) in _SQLITE_DAMAGED:
        return TexsenseError(f"The database is damaged: {first_line(error)}.", mend=RESTORE_MEND)
    return None
