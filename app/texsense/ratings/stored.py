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
    import_id: int | None
    repeat: int
    raw: float
    votes: int
    value: float
    scale: Scale


StoredAnswers = dict[Question, list[StoredAnswer]]


def answers_by_study(
    connection: sa.Connection, named: Collection[str], raters: Collection[str | None]
) -> dict[str, StoredAnswers]:
    """Every answer of the studies that have one of these names or rater ids."""
    names = dict(connection.execute(sa.select(studies.c.id, studies.c.name)).all())
    ids = set(map(plain_id, raters))
    people = connection.execute(sa.select(ratings.c.study_id, ratings.c.rater).distinct())
    wanted = {study for study, rater in people if plain_id(rater) in ids or names[study] in named}
    query = (
        sa.select(
            *ratings.c["study_id", "group_key", "rater", "texture_id", "attribute_key"],
            *ratings.c["id", "import_id", "repeat", "raw", "votes", "value"],
            *ratings.c["scale_min", "scale_max", "reversed"],
        )
        .where(ratings.c.replaced_by.is_(None))
        .order_by(ratings.c.id)
        .execution_options(yield_per=10_000)
    )
    shared_scale = cache(Scale)
    found: dict[str, StoredAnswers] = defaultdict(dict)
    for batch in in_batches(list(wanted)):
        for row in connection.execute(query.where(ratings.c.study_id.in_(batch))):
            study, group, rater, texture, attribute = row[:5]
            question = Question(intern(group), rater and intern(rater), texture, intern(attribute))
            answer = StoredAnswer._make((*row[5:11], shared_scale(*row[11:])))
            found[names[study]].setdefault(question, []).append(answer)
    return dict(found)


def plain_id(rater: str | None) -> str | None:
    """A spreadsheet saves 001 as 1."""
    return rater and rater.lstrip("0").casefold()


def is_same_number(first: float, second: float) -> bool:
    """Allows for the 15 digits that a spreadsheet keeps."""
    return abs(first - second) < 1e-9
