"""Transactions that mean the same on SQLite and PostgreSQL."""

import sqlite3
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from typing import Any

import sqlalchemy as sa
lazy from sqlalchemy.dialects import postgresql, sqlite

from texsense.errors import BadInput
from texsense.runtime.tables import library_state

# A machine that loses power or its network closes no connection. Without these, each end would
# wait for the other for up to two hours, and PostgreSQL would keep a dead writer's locks as long.
_CLIENTS_PATIENCE = {
    "connect_timeout": "10",
    "keepalives_idle": "10",
    "keepalives_interval": "5",
    "keepalives_count": "4",
    "tcp_user_timeout": "30000",
}
_SERVERS_PATIENCE = (
    "SET tcp_keepalives_idle = 10; SET tcp_keepalives_interval = 5; "
    "SET tcp_keepalives_count = 4; SET tcp_user_timeout = 30000"
)
# The kernel of a frozen process still answers those probes, and its locks would stop all writers.
LONGEST_PAUSE_MS = 60_000
_REVISION = sa.select(library_state.c.revision)  # built once, as every search runs it


@dataclass(frozen=True)
class Change:
    """A write that searchers must see. It stamps the textures it touches with `revision`."""

    connection: sa.Connection
    revision: int


class Database:
    def __init__(self, url: str) -> None:
        self.url = _supported_url(url)
        self.is_sqlite = self.url.get_backend_name() == "sqlite"
        if self.is_sqlite:
            self.engine = sa.create_engine(self.url, connect_args={"timeout": 120}, max_overflow=-1)
            sa.event.listen(self.engine, "connect", _configure_sqlite)
        else:
            self.url = self.url.set(query={**_CLIENTS_PATIENCE, **self.url.query})
            # Connections above `pool_size` close after each use, and opening one is slow.
            self.engine = sa.create_engine(
                self.url, pool_pre_ping=True, pool_size=20, max_overflow=5
            )
            sa.event.listen(self.engine, "connect", _configure_postgres)

    @contextmanager
    def read(self) -> Iterator[sa.Connection]:
        """Every query inside sees the same moment."""
        with self.engine.connect() as connection:
            if self.is_sqlite:
                connection.exec_driver_sql("BEGIN")
            else:
                connection.execution_options(isolation_level="REPEATABLE READ")
            yield connection

    @contextmanager
    def glance(self) -> Iterator[sa.Connection]:
        """For a lone query on a busy path. With no transaction it takes half the round trips."""
        with self.engine.connect() as connection:
            if not self.is_sqlite:
                connection.execution_options(isolation_level="AUTOCOMMIT")
            yield connection

    @contextmanager
    def write(self, *, slow: bool = False) -> Iterator[sa.Connection]:
        """A `slow` one may do other work for long between two statements."""
        with self.engine.begin() as connection:
            if self.is_sqlite:
                connection.exec_driver_sql("BEGIN IMMEDIATE")
            elif not slow:
                limit = f"SET LOCAL idle_in_transaction_session_timeout = {LONGEST_PAUSE_MS}"
                connection.exec_driver_sql(limit)
            yield connection

    @contextmanager
    def change(self) -> Iterator[Change]:
        """Changes run one at a time, so revisions commit in order and a check inside one holds."""
        bump = sa.update(library_state).values(revision=library_state.c.revision + 1)
        with self.write() as connection:
            revision = connection.execute(bump.returning(library_state.c.revision)).scalar_one()
            yield Change(connection, revision)


def current_revision(connection: sa.Connection) -> int:
    return int(connection.execute(_REVISION).scalar_one())


def insert_or_ignore(connection: sa.Connection, table: sa.Table) -> sa.Insert:
    if connection.dialect.name == "sqlite":
        return sqlite.insert(table).on_conflict_do_nothing()
    return postgresql.insert(table).on_conflict_do_nothing()


def in_batches[T](items: Sequence[T], size: int = 5000) -> Iterator[Sequence[T]]:
    """The default size keeps an IN list under both databases' limits on parameters."""
    return (items[start : start + size] for start in range(0, len(items), size))


def _supported_url(text: str) -> sa.URL:
    scheme = text.partition("://")[0].partition("+")[0]
    driver = {
        "sqlite": "sqlite",
        "postgres": "postgresql+psycopg",
        "postgresql": "postgresql+psycopg",
    }.get(scheme)
    with suppress(ValueError, sa.exc.ArgumentError):
        if driver and (url := sa.make_url(text)).database:
            return url.set(drivername=driver)
    raise BadInput(
        "TEXSENSE_DATABASE_URL does not name a SQLite or PostgreSQL database.",
        field="TEXSENSE_DATABASE_URL",
        mend="Use postgresql://user:password@host/database, or unset it for SQLite.",
    )


def _configure_sqlite(connection: sqlite3.Connection, _record: Any) -> None:
    connection.isolation_level = None  # read() and write() say how each transaction begins
    connection.execute("PRAGMA foreign_keys = ON")
    # Some builds of SQLite would acknowledge a commit before it is on the disk.
    connection.execute("PRAGMA synchronous = FULL")


def _configure_postgres(connection: Any, _record: Any) -> None:
    connection.execute(_SERVERS_PATIENCE)
    connection.execute("SET cursor_tuple_fraction = 1")  # every cursor is read to its end
    connection.commit()
