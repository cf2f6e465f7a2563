"""Raters' own answers as a table, for whatever needs more than each texture's mean."""

import pandas as pd
import sqlalchemy as sa

from texsense.ratings.exclusions import IS_EXCLUDED
from texsense.ratings.groups import ALL, members_of
from texsense.ratings.tables import ratings, studies

# Together they identify one person.
RATER = ["study", "group", "rater"]
QUESTION = [*RATER, "texture_id", "attribute"]
TYPES = dict.fromkeys(RATER, "str") | {
    "texture_id": "int64",
    "attribute": "str",
    "repeat": "int64",
    "raw": "float64",
    "scale_min": "float64",
    "scale_max": "float64",
    "reversed": "bool",
    "value": "float64",
    "excluded": "bool",
}


def load_answers(
    connection: sa.Connection,
    *,
    group: str | None = ALL,
    study_id: int | None = None,
    with_excluded: bool = False,
) -> pd.DataFrame:
    """One row an answer, with no published means. `group=None` takes in every kind of group."""
    query = (
        sa.select(
            studies.c.name,
            *ratings.c["group_key", "rater", "texture_id", "attribute_key", "repeat"],
            *ratings.c["raw", "scale_min", "scale_max", "reversed", "value"],
            IS_EXCLUDED,
        )
        .join_from(ratings, studies)
        .where(ratings.c.replaced_by.is_(None), ratings.c.rater.is_not(None))
    )
    if group is not None:
        query = query.where(ratings.c.group_key.in_(members_of(group)))
    if study_id is not None:
        query = query.where(ratings.c.study_id == study_id)
    if not with_excluded:
        query = query.where(~IS_EXCLUDED)
    batches = connection.execute(query.execution_options(yield_per=50_000)).partitions()
    parts = [_table(list(map(tuple, rows))) for rows in batches] or [_table([])]
    # Sorted here, since the two databases order text differently.
    return pd.concat(parts).sort_values([*QUESTION, "repeat"], ignore_index=True)


def votes_of(answers: pd.DataFrame) -> pd.DataFrame:
    """One vote a rater and question: the mean of the rater's answers to it."""
    return answers.groupby(QUESTION, sort=False)["value"].mean().reset_index()


def _table(rows: list[tuple[object, ...]]) -> pd.DataFrame:
    return pd.DataFrame(rows, columns=list(TYPES)).astype(TYPES)
