"""Agreement in a running study, and the raters who deserve a look. A flag excludes nobody."""

from collections.abc import Collection, Iterator, Sequence

import numpy as np
import pandas as pd
import sqlalchemy as sa

from texsense.ratings.statistics.concordance import kendall
from texsense.ratings.statistics.raters import check_raters
from texsense.ratings.statistics.records import RaterCheck
from texsense.ratings.statistics.votes import Undefined, votes_in, with_person
from texsense.studies.findings import Agreement, Findings, Flag
from texsense.studies.participants import Participant
from texsense.studies.records import StudyRecord
from texsense.studies.tables import study_answers, study_participants

# Seeing an image and choosing among nine keys takes longer.
IMPOSSIBLE_MS = 300
_FEWEST_ANSWERS, _FEWEST_REPEATS = 20, 8
_TOO_FAST_SHARE, _LOW_CORRELATION = 0.25, 0.2
# By kind of study. Yes or no repeats by nature, and guessing on 1-9 differs by 3 on average.
_SAME_SHARE = {"rating": 0.75, "judging": 0.98}
_REPEAT_DIFFERENCE = {"rating": 2.0, "judging": 0.4}
_COLUMNS = [
    "participant",
    "trial",
    "block",
    "set",
    "texture_id",
    "attribute",
    "repeat",
    "value",
    "ms",
]


def load_trials_given(
    connection: sa.Connection, study: StudyRecord, *, simulated: bool
) -> pd.DataFrame:
    """A stimulus, or a judging study's item, stands in for its texture."""
    given, people = study_answers.c, study_participants.c
    judged = study.kind == "judging"
    query = (
        sa.select(*given["participant_id", "trial", "block"], given.set_index + 1)
        .add_columns(given.item_id if judged else given.stimulus_id)
        .add_columns(sa.literal("judgement") if judged else given.attribute_key)
        .add_columns(*given["repeat", "value", "response_ms"])
        .join(study_participants)
        .where(people.study_id == study.id, people.simulated == simulated, ~given.undone)
    )
    rows = pd.DataFrame(list(map(tuple, connection.execute(query))), columns=_COLUMNS)
    return rows.astype({"value": float, "ms": float}).sort_values(["participant", "trial"])


def examine(
    study: StudyRecord, rows: pd.DataFrame, people: Sequence[Participant], excluded: Collection[str]
) -> Findings:
    who = pd.DataFrame(
        [(p.id, p.rater, p.group_key, p.rater in excluded) for p in people],
        columns=["participant", "rater", "group", "excluded"],
    )
    answers = rows.merge(who).assign(study=study.name, raw=lambda table: table["value"])
    checks = check_raters(answers)
    correlations = [c.with_others for c in checks if c.with_others is not None and not c.excluded]
    usual = float(np.median(correlations)) if correlations else 0.0
    previous = answers.groupby(["participant", "block"])["value"].shift()
    habits = answers.assign(
        same=(answers["value"] == previous).astype(float).where(previous.notna()),
        fast=(answers["ms"] < IMPOSSIBLE_MS).astype(float).where(answers["ms"].notna()),
    ).groupby("rater")
    same, fast = habits["same"].mean(), habits["fast"].mean()
    return Findings(
        agreement=list(_agreement(study, answers)) if study.kind == "rating" else [],
        flags={
            c.rater: list(_flags(study, c, same[c.rater], fast[c.rater], usual)) for c in checks
        },
        median_ms={str(rater): ms for rater, ms in habits["ms"].median().dropna().items()},
    )


def _flags(
    study: StudyRecord, check: RaterCheck, same: float, fast: float, usual: float
) -> Iterator[Flag]:
    if check.answers < _FEWEST_ANSWERS:
        return
    if same >= _SAME_SHARE[study.kind]:
        yield Flag(kind="straight_lining", detail=f"{same:.0%} of answers equal the one before.")
    if fast >= _TOO_FAST_SHARE:
        yield Flag(kind="speed", detail=f"{fast:.0%} of answers took under {IMPOSSIBLE_MS} ms.")
    difference = check.repeat_difference or 0
    if check.repeat_pairs >= _FEWEST_REPEATS and difference > _REPEAT_DIFFERENCE[study.kind]:
        detail = f"{check.repeat_pairs} repeated trials differ by {difference:.1f} on average."
        yield Flag(kind="repeats", detail=detail)
    # Where everyone disagrees, the fault is the question's.
    if (
        check.with_others is not None
        and check.with_others < min(_LOW_CORRELATION, usual / 2) < usual
    ):
        detail = (
            f"Correlation with the others is {check.with_others:.2f}; the median is {usual:.2f}."
        )
        yield Flag(kind="disagreement", detail=detail)


def _agreement(study: StudyRecord, answers: pd.DataFrame) -> Iterator[Agreement]:
    set_of = answers.groupby("texture_id")["set"].first()
    for group, members in with_person(answers[~answers["excluded"]]).groupby("group"):
        by_attribute = dict(iter(members.groupby("attribute")))
        for key in study.design.attributes:
            found = Agreement(group=str(group), attribute=key, reason="Nobody has rated it yet.")
            try:
                if key in by_attribute:
                    w = kendall(votes_in(by_attribute[key]), set_of)["kendall_w"]
                    found.kendall_w, found.reason = float(w), None
            except Undefined as why:
                found.reason = str(why)
            yield found
