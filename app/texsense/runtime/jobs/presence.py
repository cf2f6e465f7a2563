"""Who is there to run jobs, by heartbeats on the database's clock."""

import time
from dataclasses import asdict, dataclass
from typing import Any

import sqlalchemy as sa

from texsense.runtime.library import Library
from texsense.runtime.tables import executors

SILENCE_MEANS_DEAD_SECONDS = 8.0
# Until then a silent executor's row tells that it died, since one that stops removes its own.
_FORGET_SECONDS = 3600


@dataclass(frozen=True)
class Member:
    id: str
    takes_jobs: bool
    gpu: bool
    cores: int


def now(library: Library) -> sa.ColumnElement[Any]:
    """Machines' clocks differ. Those that share SQLite are one machine."""
    if library.database.is_sqlite:
        return sa.literal(time.time())
    return sa.cast(sa.extract("epoch", sa.func.clock_timestamp()), sa.Double)


def is_heard(library: Library) -> sa.ColumnElement[bool]:
    return executors.c.heartbeat_at > now(library) - SILENCE_MEANS_DEAD_SECONDS


def beat(library: Library, member: Member) -> None:
    """In no transaction, so that a process that is frozen halfway holds no lock."""
    row = asdict(member) | {"heartbeat_at": now(library)}
    with library.database.glance() as connection:
        if not connection.execute(executors.update().filter_by(id=member.id).values(row)).rowcount:
            connection.execute(executors.insert().values(row))


def leave(library: Library, executor_id: str) -> None:
    forgotten = executors.c.heartbeat_at < now(library) - _FORGET_SECONDS
    with library.database.glance() as connection:
        connection.execute(executors.delete().where((executors.c.id == executor_id) | forgotten))


def roll_call(library: Library) -> tuple[dict[str, Member], set[str]]:
    """The living by id, and the ids of the dead."""
    query = sa.select(is_heard(library), *executors.c["id", "takes_jobs", "gpu", "cores"])
    with library.database.glance() as connection:
        rows = connection.execute(query.order_by(executors.c.id)).all()
    living = {row.id: Member(*row[1:]) for row in rows if row[0]}
    return living, {row.id for row in rows} - living.keys()


def live_workers(library: Library) -> list[Member]:
    return [member for member in roll_call(library)[0].values() if member.takes_jobs]
