"""Each texture's mean rating, with one vote a rater."""

from collections.abc import Sequence

import sqlalchemy as sa

from texsense.catalog.revisions import changed_after
from texsense.catalog.tables import textures
from texsense.errors import BadInput
from texsense.ratings.exclusions import COUNTS
from texsense.ratings.groups import members_of
from texsense.ratings.tables import ratings, studies
from texsense.runtime.names import checked_name


def get_study_id(connection: sa.Connection, name: str) -> int:
    name = checked_name(name, field="study")
    study_id: int | None = connection.scalar(sa.select(studies.c.id).where(studies.c.name == name))
    if study_id is None:
        known = connection.scalars(sa.select(studies.c.name).order_by(studies.c.id).limit(20)).all()
        raise BadInput(
            f"There is no study or import called {name!r}.",
            field="study",
            mend=f"Use one of {', '.join(known)}." if known else "Import ratings first.",
        )
    return study_id


def rating_totals(
    connection: sa.Connection, *, group: str, study_id: int | None = None
) -> Sequence[sa.Row[int, str, float, int]]:
    return connection.execute(select_totals(group=group, study_id=study_id)).all()


def select_totals(
    *, group: str, study_id: int | None = None, after_revision: int | None = None
) -> sa.Select[int, str, float, int]:
    """Rows of texture id, attribute, sum of votes and number of votes."""
    counted: list[sa.ColumnElement[bool]] = [ratings.c.group_key.in_(members_of(group))]
    if after_revision is None:
        counted.append(COUNTS)
    else:
        changed = sa.select(textures.c.id).where(changed_after(after_revision))
        # Wrapped, or SQLite would go by the index on `replaced_by`, through every rating.
        counted += [ratings.c.texture_id.in_(changed), COUNTS.is_(True)]
    if study_id is not None:
        counted.append(ratings.c.study_id == study_id)
    question = (ratings.c.texture_id, ratings.c.attribute_key)
    # A rater's repeats make one vote. A published mean has no rater and stands alone.
    mean_id = sa.case((ratings.c.rater.is_(None), ratings.c.id))
    votes = (
        sa.select(
            *question,
            sa.func.avg(ratings.c.value).label("value"),
            sa.func.max(ratings.c.votes).label("votes"),
        )
        .where(*counted)
        .group_by(*question, ratings.c.study_id, ratings.c.group_key, ratings.c.rater, mean_id)
        .subquery()
    )
    return sa.select(
        votes.c.texture_id,
        votes.c.attribute_key,
        sa.func.sum(votes.c.value * votes.c.votes),
        sa.func.sum(votes.c.votes),
    ).group_by(votes.c.texture_id, votes.c.attribute_key)


def is_rated() -> sa.Exists:
    """A condition on `textures`. Replaced and excluded answers count, since they may return."""
    return sa.exists().where(ratings.c.texture_id == textures.c.id)
