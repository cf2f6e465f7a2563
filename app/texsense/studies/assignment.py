"""Deals each participant the sets that their group has covered least."""

import random
import time
from collections import Counter
from dataclasses import dataclass, field

import sqlalchemy as sa

from texsense.ratings.exclusions import excluded_raters
from texsense.studies.participants import Participant
from texsense.studies.records import StudyRecord
from texsense.studies.tables import study_assignments, study_participants
from texsense.studies.trials import Sets, Trial, order_trials


@dataclass
class Coverage:
    """By set: how many have completed it, and how many are on their way."""

    done: Counter[int] = field(default_factory=Counter)
    held: Counter[int] = field(default_factory=Counter)


def coverage_of(connection: sa.Connection, study: StudyRecord, group: str) -> Coverage:
    """Sets that were abandoned, or that an excluded rater did, count as neither."""
    people, dealt = study_participants.c, study_assignments.c
    is_done = people.answered >= dealt.ends_at
    is_active = people.seen_at >= time.time() - 60 * study.design.abandon_minutes
    excluded = [rater for _, rater in excluded_raters(connection, study.id)]
    query = (
        sa.select(dealt.set_index, sa.func.count().filter(is_done), sa.func.count())
        .join(study_participants)
        .where(people.study_id == study.id, people.group_key == group, is_done | is_active)
        .where(people.rater.not_in(excluded))
        .group_by(dealt.set_index)
    )
    coverage = Coverage()
    for index, done, either in connection.execute(query):
        coverage.done[index], coverage.held[index] = done, either - done
    return coverage


def least_covered(sets: Sets, coverage: Coverage, count: int, seed: int) -> list[int]:
    """The neediest comes first, in case they stop early. The seed breaks ties."""
    shuffled = random.Random(seed).sample(list(sets), len(sets))
    return sorted(shuffled, key=lambda index: coverage.done[index] + coverage.held[index])[:count]


def assign(
    connection: sa.Connection,
    study: StudyRecord,
    sets: Sets,
    participant: Participant,
    group: str,
    **details: object,
) -> list[Trial]:
    """Starts the participant's session. The caller holds the study's lock."""
    coverage = coverage_of(connection, study, group)
    dealt = least_covered(sets, coverage, study.design.sets_per_participant, participant.seed)
    everything: list[Trial] = []
    rows = []
    for position, trials in enumerate(order_trials(study, sets, dealt, participant.seed)):
        everything += trials
        rows.append(
            {"participant_id": participant.id, "position": position, "set_index": dealt[position]}
            | {"ends_at": len(everything), "trials": trials}
        )
    connection.execute(sa.insert(study_assignments), rows)
    now = time.time()
    connection.execute(
        sa.update(study_participants).filter_by(id=participant.id),
        {"group_key": group, "total": len(everything), "started_at": now, "seen_at": now} | details,
    )
    return everything
