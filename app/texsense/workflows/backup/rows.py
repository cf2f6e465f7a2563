"""Copies every table between two databases of one schema, SQLite or PostgreSQL."""

import sqlite3
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from typing import Any

import sqlalchemy as sa

from texsense.errors import Conflict, TexsenseError
from texsense.runtime.failures import first_line, is_disk_full
from texsense.runtime.migrate import checked_version
from texsense.runtime.tables import executors, file_store
from texsense.runtime.tokens.tables import tokens
from texsense.workflows.backup.records import Progress

# They belong to the installation. Copying tokens would bring revoked ones back.
NOT_COPIED = {"alembic_version", executors.name, file_store.name, tokens.name}
# Few, since a row can hold a large vector.
_ROWS_AT_ONCE = 200
_ROOM = "Make room for the files, and in the data folder for a copy of the tables."


def find_tables(own: sa.Connection) -> list[sa.Table]:
    """Parents first. `own` is a backup's database: a shared one may hold others' tables too."""
    found = sa.MetaData()
    found.reflect(own)
    tables = [table for table in found.sorted_tables if table.name not in NOT_COPIED]
    for column in (column for table in tables for column in table.c):
        if isinstance(column.type, sa.JSON):  # as text, it keeps `null` apart from NULL
            column.type, column.info["is_json"] = sa.Text(), True
    return tables


def replace_rows(
    tables: Sequence[sa.Table], source: sa.Connection, target: sa.Connection, progress: Progress
) -> dict[str, int]:
    """How many rows each table has. No id that either database has given out comes again."""
    if checked_version(source) != checked_version(target):
        raise Conflict("The library was migrated meanwhile.", mend="Try again.")
    counters = {table: _counter(source, table) for table in tables if _is_numbered(table)}
    counters = {table: max(last, _counter(target, table)) for table, last in counters.items()}
    for table in reversed(tables):
        target.execute(sa.delete(table))
    counts = {}
    for done, table in enumerate(tables):
        progress("Copying tables", done, len(tables))
        columns = [sa.cast(c, sa.Text) if c.info.get("is_json") else c for c in table.c]
        query = sa.select(*columns).order_by(*table.primary_key)
        with source.execute(query.execution_options(yield_per=_ROWS_AT_ONCE)) as rows:
            _insert(target, table, rows.partitions())
        counts[table.name] = target.execute(sa.select(sa.func.count()).select_from(table)).one()[0]
    for table, last in counters.items():
        if last:
            _set_counter(target, table, last)
    return counts


@contextmanager
def explained(outcome: str) -> Iterator[None]:
    """A database's error without its statement, whose values would be users' data."""
    try:
        yield
    except (sa.exc.DBAPIError, sqlite3.Error, OSError) as error:
        if is_disk_full(error):
            cause, mend = "a disk is full", _ROOM
        else:
            cause, mend = first_line(error), "Mend that, then try again."
        raise TexsenseError(f"{outcome}: {cause}.", mend=mend) from None


def sql_names(connection: sa.Connection, named: Iterable[sa.Table | sa.Column[Any]]) -> str:
    return ", ".join(connection.dialect.identifier_preparer.quote(each.name) for each in named)


def _insert(target: sa.Connection, table: sa.Table, batches: Iterable[Sequence[Any]]) -> None:
    if target.dialect.name == "sqlite":
        names = table.c.keys()
        for batch in batches:
            target.execute(sa.insert(table), [dict(zip(names, row, strict=True)) for row in batch])
        return
    statement = f"COPY {sql_names(target, [table])} ({sql_names(target, table.c)}) FROM STDIN"
    driver: Any = target.connection.driver_connection
    try:
        with driver.cursor() as cursor, cursor.copy(statement) as copy:
            for row in (row for batch in batches for row in batch):
                copy.write_row(row)
    except target.dialect.loaded_dbapi.Error as error:
        raise sa.exc.DBAPIError(statement, None, error) from error


def _is_numbered(table: sa.Table) -> bool:
    return table.autoincrement_column is not None


def _counter(connection: sa.Connection, table: sa.Table) -> int:
    """The last id that was given out, perhaps to a row that is gone."""
    highest = connection.scalar(sa.select(sa.func.max(table.autoincrement_column)))
    last = None
    if connection.dialect.name == "sqlite":
        query = "SELECT seq FROM sqlite_sequence WHERE name = ?"
        last = connection.exec_driver_sql(query, (table.name,)).scalar()
    elif sequence := _sequence(connection, table):
        query = f"SELECT last_value FROM {sequence} WHERE is_called"
        last = connection.exec_driver_sql(query).scalar()
    return int(max(highest or 0, last or 0))


def _set_counter(connection: sa.Connection, table: sa.Table, last: int) -> None:
    if connection.dialect.name == "sqlite":
        connection.exec_driver_sql("DELETE FROM sqlite_sequence WHERE name = ?", (table.name,))
        connection.exec_driver_sql("INSERT INTO sqlite_sequence VALUES (?, ?)", (table.name, last))
    elif sequence := _sequence(connection, table):
        # No rollback undoes this, which is harmless as it only counts on.
        connection.exec_driver_sql("SELECT setval(%s, %s)", (sequence, last))


def _sequence(connection: sa.Connection, table: sa.Table) -> str | None:
    [column] = table.primary_key
    query = sa.select(sa.func.pg_get_serial_sequence(table.name, column.name))
    name: str | None = connection.scalar(query)
    return name
