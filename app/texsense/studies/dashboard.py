"""How a study is going. People and a dry run are never shown together."""

import statistics
import time
from collections import Counter

import sqlalchemy as sa
from pydantic import BaseModel

from texsense.ratings.exclusions import excluded_raters
from texsense.ratings.groups import list_groups
from texsense.runtime.library import Library
from texsense.studies.assignment import coverage_of
from texsense.studies.findings import Agreement, Basis, Findings, FindingsCache, Flag
from texsense.studies.participants import State, list_participants, state_of
from texsense.studies.records import StudyRecord, get_study
from texsense.studies.tables import study_participants
from texsense.studies.trials import Sets, load_sets
lazy from texsense.studies.quality import examine, load_trials_given

_findings = FindingsCache()


class SetCoverage(BaseModel):
    set: int
    done: int
    held: int


class GroupCoverage(BaseModel):
    group: str
    name: str
    sets: list[SetCoverage]
    # Of the raters who completed each image's set.
    least: int
    median: float
    most: int
    # Of the target.
    fraction: float


class Counts(BaseModel):
    invited: int = 0
    active: int = 0
    abandoned: int = 0
    finished: int = 0
    excluded: int = 0


class ParticipantStatus(BaseModel):
    rater: str
    group: str | None
    state: State
    answered: int
    total: int
    started_at: float | None
    seen_at: float | None
    median_ms: float | None
    excluded: bool
    flags: list[Flag]


class Dashboard(BaseModel):
    simulated: bool
    target: int
    answers: int
    progress: Counts
    coverage: list[GroupCoverage]
    agreement: list[Agreement]
    participants: list[ParticipantStatus]


def show_dashboard(library: Library, study_id: int, simulated: bool = False) -> Dashboard:
    with library.database.read() as connection:
        study, now = get_study(connection, study_id), time.time()
        people = list_participants(
            connection, study_id, study_participants.c.simulated == simulated
        )
        states: dict[str, State] = {person.rater: state_of(study, person, now) for person in people}
        excluded = frozenset(r for _, r in excluded_raters(connection, study_id) if r in states)
        progress = {p.rater: (p.answered, p.seen_at) for p in people if p.answered}
        findings = Findings()
        if progress:
            findings = _findings.get(
                (study.pepper, simulated),
                Basis(progress, excluded, running="active" in states.values()),
                lambda: examine(
                    study,
                    load_trials_given(connection, study, simulated=simulated),
                    people,
                    excluded,
                ),
            )
        groups = dict.fromkeys(p.group_key for p in people) if simulated else study.design.groups
        sets = load_sets(connection, study)
        coverage = [
            _coverage(connection, study, sets, group.key, group.name)
            for group in list_groups(connection)
            if group.key in groups
        ]
    return Dashboard(
        simulated=simulated,
        target=study.design.target_ratings,
        answers=sum(person.answered for person in people),
        progress=Counts(**Counter[str](states.values()), excluded=len(excluded)),
        coverage=coverage,
        agreement=findings.agreement,
        participants=[
            ParticipantStatus(
                **person._asdict(),
                group=person.group_key,
                state=states[person.rater],
                median_ms=findings.median_ms.get(person.rater),
                excluded=person.rater in excluded,
                flags=findings.flags.get(person.rater, []),
            )
            for person in people
        ],
    )


def _coverage(
    connection: sa.Connection, study: StudyRecord, sets: Sets, group: str, name: str
) -> GroupCoverage:
    found, target = coverage_of(connection, study, group), study.design.target_ratings
    raters = [found.done[index] for index, members in sets.items() for _ in members]
    return GroupCoverage(
        group=group,
        name=name,
        sets=[SetCoverage(set=i, done=found.done[i], held=found.held[i]) for i in sets],
        least=min(raters),
        median=statistics.median(raters),
        most=max(raters),
        fraction=statistics.fmean(min(count, target) for count in raters) / target,
    )
