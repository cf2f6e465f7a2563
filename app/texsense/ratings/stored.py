"""The answers that stand in the library, as an import needs them for comparison."""

from collections import defaultdict
from collections.abc import Collection
from functools import cache
from sys import intern
from typing import NamedTuple

import sqlalchemy as sa

from texsense.ratings.answers import Question, Scale
from texsense.ratings.tables import ratings, studies
from texsense.runtime.database import in_batches


class StoredAnswer(NamedTuple):
    id: int
    repeat: int
    raw: float
    scale: Scale
    votes: int
    value: float


StoredAnswers = dict[Question, list[StoredAnswer]]


def answers_by_study(
    connection: sa.Connection, raters: Collection[str | None]
) -> dict[str, StoredAnswers]:
    """Every answer under these rater ids, whichever study they belong to."""
    names = dict(connection.execute(sa.select(studies.c.id, studies.c.name)).all())
    ids = [rater for rater in raters if rater is not None]
    conditions: list[sa.ColumnElement[bool]] = [ratings.c.rater.in_(b) for b in in_batches(ids)]
    if None in raters:
        conditions.append(ratings.c.rater.is_(None))
    query = (
        sa.select(
            *ratings.c["study_id", "group_key", "rater", "texture_id", "attribute_key"],
            *ratings.c["id", "repeat", "raw", "votes", "value"],
            *ratings.c["scale_min", "scale_max", "reversed"],
        )
        .where(ratings.c.replaced_by.is_(None))
        .order_by(ratings.c.id)
        .execution_options(yield_per=10_000)
    )
    shared_scale = cache(Scale)
    found: dict[str, StoredAnswers] = defaultdict(dict)
    for condition in conditions:
        for row in connection.execute(query.where(condition)):
            study, group, rater, texture, attribute, row_id, repeat, raw, votes, value, *scale = row
            question = Question(intern(group), rater and intern(rater), texture, intern(attribute))
            answer = StoredAnswer(row_id, repeat, raw, shared_scale(*scale), votes, value)
            found[names[study]].setdefault(question, []).append(answer)
    return dict(found)


def is_same_number(first: float, second: float) -> bool:
    """Allows for the 15 digits that a spreadsheet keeps."""
    return abs(first - second) < 1e-9
