"""Lists imports, and undoes them in any order."""

from collections import defaultdict
from datetime import datetime
from typing import Any

import sqlalchemy as sa
from pydantic import BaseModel

from texsense.catalog.revisions import stamp_textures
from texsense.errors import NotFound
from texsense.ratings.exclusions import SAME_RATER
from texsense.ratings.tables import attributes, exclusions, groups, rating_imports, ratings, studies
from texsense.ratings.wording import listed
from texsense.runtime.database import in_batches
from texsense.runtime.library import Library

_LARGEST_ID = 2**31 - 1
_SLOT = ratings.c["study_id", "group_key", "rater", "texture_id", "attribute_key", "repeat"]


class RatingImport(BaseModel):
    id: int
    study: str | None
    file: str
    created_at: datetime
    ratings: int


class Undone(BaseModel):
    removed: int
    restored: int
    # What the import created goes with it, unless other ratings use it.
    removed_attributes: list[str]
    removed_groups: list[str]
    kept_attributes: list[str]
    kept_groups: list[str]


def list_imports(library: Library) -> list[RatingImport]:
    tally = (
        sa.select(ratings.c.import_id, studies.c.name, sa.func.count())
        .join_from(ratings, studies)
        .group_by(ratings.c.import_id, studies.c.name)
    )
    counts: dict[int, dict[str, int]] = defaultdict(dict)
    with library.database.read() as connection:
        for import_id, study, count in connection.execute(tally):
            counts[import_id][study] = count
        records = connection.execute(sa.select(rating_imports).order_by(rating_imports.c.id.desc()))
        return [
            RatingImport(
                **record._mapping,
                study=listed(sorted(counts[record.id])) or None,
                ratings=sum(counts[record.id].values()),
            )
            for record in records
        ]


def undo_import(library: Library, import_id: int) -> Undone:
    own, this = ratings.c.import_id == import_id, rating_imports.c.id == import_id
    with library.database.change() as change:
        connection = change.connection
        record = None
        if 0 < import_id <= _LARGEST_ID:
            record = connection.execute(sa.select(rating_imports).where(this)).first()
        if record is None:
            raise NotFound(
                f"There is no import {import_id}.",
                field="id",
                mend="`texsense ratings imports` lists them.",
            )
        affected = sa.select(ratings.c.texture_id).where(own | (ratings.c.replaced_by == import_id))
        touched = connection.scalars(affected.distinct()).all()
        study_ids = connection.scalars(sa.select(ratings.c.study_id).where(own).distinct()).all()
        _hand_over_replaced_answers(connection, import_id)
        _forget_exclusions(connection, import_id)
        removed = connection.execute(sa.delete(ratings).where(own)).rowcount
        restored = connection.execute(
            sa.update(ratings).where(ratings.c.replaced_by == import_id).values(replaced_by=None)
        ).rowcount
        connection.execute(sa.delete(rating_imports).where(this))
        for study_id in study_ids:
            _delete_unless_used(connection, sa.delete(studies).filter_by(id=study_id))
        gone_attributes = _remove_unused(
            connection, record, "created_attributes", attributes, ratings.c.attribute_key
        )
        gone_groups = _remove_unused(
            connection, record, "created_groups", groups, ratings.c.group_key
        )
        stamp_textures(change, touched)
    return Undone(
        removed=removed,
        restored=restored,
        removed_attributes=gone_attributes,
        removed_groups=gone_groups,
        kept_attributes=[key for key in record.created_attributes if key not in gone_attributes],
        kept_groups=[key for key in record.created_groups if key not in gone_groups],
    )


def _forget_exclusions(connection: sa.Connection, import_id: int) -> None:
    """Of the raters who leave with this import, since their ids may come to mean other people."""
    theirs = sa.exists().where(*SAME_RATER)
    connection.execute(
        sa.delete(exclusions).where(
            theirs.where(ratings.c.import_id == import_id),
            ~theirs.where(ratings.c.import_id.is_distinct_from(import_id)),
        )
    )


def _hand_over_replaced_answers(connection: sa.Connection, import_id: int) -> None:
    """An answer that a later import would also have replaced or withdrawn now waits for it."""
    own = connection.execute(
        sa.select(ratings.c.replaced_by, *_SLOT).where(ratings.c.import_id == import_id)
    )
    successors = {row[1:]: row[0] for row in own}
    # Where none of its answers stands, a newer version upholds its withdrawals.
    heir = max(successors.values()) if successors and all(successors.values()) else None
    waiting = ratings.c.replaced_by == import_id
    in_studies = ratings.c.study_id.in_(sa.select(ratings.c.study_id).where(waiting))
    later = sa.select(ratings.c.import_id, *_SLOT).where(
        ratings.c.import_id > import_id, in_studies
    )
    answered_again = {
        row[1:]: row[0] for row in connection.execute(later.order_by(ratings.c.import_id.desc()))
    }
    by_successor = defaultdict(list)
    for row in connection.execute(sa.select(ratings.c.id, *_SLOT).where(waiting)):
        next_import = min(filter(None, (answered_again.get(row[1:]), heir)), default=None)
        if successor := successors.get(row[1:], next_import):
            by_successor[successor].append(row[0])
    for successor, ids in by_successor.items():
        for batch in in_batches(ids):
            connection.execute(
                sa.update(ratings).where(ratings.c.id.in_(batch)).values(replaced_by=successor)
            )


def _remove_unused(
    connection: sa.Connection,
    record: sa.Row[*tuple[Any, ...]],
    created: str,
    table: sa.Table,
    reference: sa.ColumnElement[str],
) -> list[str]:
    """One still in use passes to an import that uses it, so the last undo leaves nothing behind."""
    removed = []
    for key in record._mapping[created]:
        user = connection.execute(
            sa.select(ratings.c.import_id).where(reference == key).limit(1)
        ).first()
        if user is None:
            if _delete_unless_used(connection, sa.delete(table).filter_by(key=key)):
                removed.append(key)
        elif user.import_id is not None:
            heir = rating_imports.c.id == user.import_id
            keys = connection.execute(sa.select(rating_imports.c[created]).where(heir)).scalar_one()
            connection.execute(
                sa.update(rating_imports).where(heir).values({created: [*keys, key]})
            )
    return removed


def _delete_unless_used(connection: sa.Connection, deletion: sa.Delete) -> bool:
    """Foreign keys know of every use, such as a designed study's, which is not visible here."""
    try:
        with connection.begin_nested():
            connection.execute(deletion)
    except sa.exc.IntegrityError:
        return False
    return True
