"""A study's raters with their checks, and their exclusion by name."""

import sqlalchemy as sa
from pydantic import BaseModel, Field

from texsense.errors import BadInput, NotFound
from texsense.ratings.exclusions import exclude_rater, excluded_raters, include_rater
from texsense.ratings.groups import get_group
from texsense.ratings.means import get_study_id
from texsense.ratings.statistics.records import RaterCheck
from texsense.ratings.tables import ratings
from texsense.ratings.wording import listed, quoted
from texsense.runtime.library import Library
from texsense.runtime.names import checked_name
lazy from texsense.ratings.counting import load_answers
lazy from texsense.ratings.statistics.raters import check_raters


class Exclusion(BaseModel, extra="forbid"):
    study: str = Field(examples=["pilot"])
    rater: str = Field(examples=["r7"])
    group: str | None = Field(None, description="Needed only where several groups have that id.")
    excluded: bool = True
    reason: str = Field("", examples=["Gave 5 throughout"])


def list_raters(library: Library, study: str) -> list[RaterCheck]:
    with library.database.read() as connection:
        study_id = get_study_id(connection, study)
        answers = load_answers(connection, group=None, study_id=study_id, with_excluded=True)
        reasons = excluded_raters(connection, study_id)
    checks = check_raters(answers)
    for check in checks:
        check.reason = reasons.get((check.group, check.rater), "")
    return checks


def set_exclusion(library: Library, wanted: Exclusion) -> Exclusion:
    with library.database.change() as change:
        study_id, group, rater = find_rater(
            change.connection, wanted.study, wanted.rater, wanted.group
        )
        if wanted.excluded:
            exclude_rater(change, study_id, group, rater, wanted.reason)
        else:
            include_rater(change, study_id, group, rater)
    return wanted.model_copy(update={"group": group, "rater": rater})


def find_rater(
    connection: sa.Connection, study: str, rater: str, group: str | None
) -> tuple[int, str, str]:
    """The study's id, the group and the rater. One whose answers were all replaced is found too."""
    rater, study_id = checked_name(rater, field="rater"), get_study_id(connection, study)
    rated_in = sa.select(ratings.c.group_key).filter_by(study_id=study_id, rater=rater).distinct()
    groups = set(connection.scalars(rated_in.filter_by(replaced_by=None)))
    groups |= {key for key, name in excluded_raters(connection, study_id) if name == rater}
    if group or not groups:
        groups.update(connection.scalars(rated_in))
    if group:
        groups &= {get_group(connection, group).key}
    if not groups:
        where = f" in {quoted(group)}" if group else ""
        raise NotFound(
            f"The study {quoted(study)} has no rater {quoted(rater)}{where}.",
            field="rater",
            mend="`texsense ratings raters STUDY` lists them.",
        )
    if len(groups) > 1:
        raise BadInput(
            f"There is a rater {quoted(rater)} in each of {listed(sorted(groups))}.",
            field="group",
            mend="Name the group with --group.",
        )
    return study_id, groups.pop(), rater
