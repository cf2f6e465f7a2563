"""Takes raters out of a study, with all that they gave. Snapshots are purged apart."""

from collections.abc import Collection

import sqlalchemy as sa

from texsense.catalog.tables import textures
from texsense.estimates.records import Record, replace_predictor
from texsense.ratings.tables import exclusions, groups, ratings
from texsense.runtime.database import Change
from texsense.studies.tables import study_participants


def remove_participants(change: Change, study_id: int, which: sa.ColumnElement[bool]) -> None:
    people = study_participants.c
    chosen = (people.study_id == study_id) & which
    remove_ratings(change, study_id, sa.select(people.group_key, people.rater).where(chosen))
    removal = sa.delete(study_participants).where(chosen)
    removed = change.connection.execute(removal.returning(people.group_key, people.simulated))
    _remove_if_empty(change, {group for group, simulated in removed if simulated})


def remove_ratings(
    change: Change, study_id: int, raters: sa.Select[str, str] | list[tuple[str, str]]
) -> None:
    """Of these pairs of group and rater, with replaced answers and the reasons for exclusions."""

    def theirs(table: sa.Table) -> sa.ColumnElement[bool]:
        who = sa.tuple_(table.c.group_key, table.c.rater)
        return (table.c.study_id == study_id) & who.in_(raters)

    rated = textures.c.id.in_(sa.select(ratings.c.texture_id).where(theirs(ratings)))
    change.connection.execute(sa.update(textures).where(rated).values(revision=change.revision))
    for table in (ratings, exclusions):
        change.connection.execute(sa.delete(table).where(theirs(table)))


def _remove_if_empty(change: Change, keys: Collection[str]) -> None:
    for key in keys:
        uses = (sa.exists().where(t.c.group_key == key) for t in (ratings, study_participants))
        if not change.connection.scalar(sa.select(sa.or_(*uses))):
            # A searcher would otherwise keep its estimates for the next group of that name.
            replace_predictor(change, key, Record(), None, {})
            change.connection.execute(sa.delete(groups).filter_by(key=key))
