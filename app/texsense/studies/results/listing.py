"""Which studies have raters, and which snapshots there are."""

from collections import defaultdict

import sqlalchemy as sa

from texsense.errors import NotFound
from texsense.ratings.groups import PERSONAL, list_groups
from texsense.ratings.means import get_study_id
from texsense.ratings.tables import ratings, studies
from texsense.ratings.wording import quoted
from texsense.runtime.library import Library
from texsense.runtime.names import checked_name
from texsense.studies.results.records import RatedStudy, Snapshot
from texsense.studies.results.tables import snapshot_raters, snapshots


def list_rated_studies(library: Library) -> list[RatedStudy]:
    """Newest first. Published means and people's own corrections make no study."""
    query = (
        sa.select(studies.c.name, ratings.c.group_key, sa.func.count(ratings.c.rater.distinct()))
        .join_from(ratings, studies)
        .where(ratings.c.replaced_by.is_(None), ratings.c.rater.is_not(None))
        .group_by(studies.c.id, ratings.c.group_key)
        .order_by(studies.c.id.desc())
    )
    raters: dict[str, dict[str, int]] = defaultdict(dict)
    with library.database.read() as connection:
        groups = {group.key: group for group in list_groups(connection) if group.kind != PERSONAL}
        for study, group, count in connection.execute(query):
            if group in groups:
                raters[study][group] = count
    return [
        RatedStudy(
            name=study,
            groups=[group for key, group in groups.items() if key in counts],
            raters=sum(counts.values()),
        )
        for study, counts in raters.items()
    ]


def list_snapshots(library: Library, study: str | None = None) -> list[Snapshot]:
    """Newest first."""
    with library.database.read() as connection:
        if study is None:
            return _snapshots(connection)
        return _snapshots(connection, snapshots.c.study == study) or _snapshots(
            connection, snapshots.c.study_id == get_study_id(connection, study)
        )


def get_snapshot(connection: sa.Connection, name: str, study: str | None = None) -> Snapshot:
    """A study that is named must be the snapshot's."""
    own = [snapshots.c.name == checked_name(name, field="snapshot")]
    found = _snapshots(connection, *own)
    if found and study is not None and study != found[0].study:
        found = _snapshots(
            connection, *own, snapshots.c.study_id == get_study_id(connection, study)
        )
    if not found:
        raise NotFound(
            f"There is no snapshot {quoted(name)}{f' of {quoted(study)}' if study else ''}.",
            field="snapshot",
            mend="`texsense studies snapshots` lists them.",
        )
    return found[0]


def _snapshots(connection: sa.Connection, *conditions: sa.ColumnElement[bool]) -> list[Snapshot]:
    query = (
        sa.select(
            *snapshots.c["id", "name", "study", "created_at", "withdrawn_raters", "purged_at"],
            sa.func.count(snapshot_raters.c.rater).label("raters"),
            sa.func.coalesce(sa.func.sum(snapshot_raters.c.answers), 0).label("answers"),
        )
        .outerjoin_from(snapshots, snapshot_raters)
        .where(*conditions)
        .group_by(snapshots.c.id)
        .order_by(snapshots.c.id.desc())
    )
    return [Snapshot(**row._mapping) for row in connection.execute(query)]
