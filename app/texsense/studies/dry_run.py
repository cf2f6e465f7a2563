"""Runs a study with simulated raters, in groups that never count as people."""

from collections.abc import Iterator, Sequence
from itertools import cycle, islice

import numpy as np
import sqlalchemy as sa
from pydantic import BaseModel

from texsense.catalog.revisions import stamp_textures
from texsense.errors import BadInput, Conflict
from texsense.ratings.groups import simulated_group
from texsense.ratings.tables import ratings
from texsense.runtime.database import Change
from texsense.runtime.library import Library
from texsense.studies.answers import Answer, answer_row, rating_row
from texsense.studies.assignment import assign
from texsense.studies.describing import participants_needed
from texsense.studies.participants import Participant, add_participants
from texsense.studies.records import StudyRecord, get_study, list_stimuli, lock_study
from texsense.studies.removing import remove_participants
from texsense.studies.selection import Pool
from texsense.studies.stimuli import Progress
from texsense.studies.tables import study_answers, study_items, study_participants
from texsense.studies.trials import Trial, load_sets, most_trials

MOST_ANSWERS = 500_000
# In points of the scale.
_NOISE, _BIAS, _CLOSE_ENOUGH = 1.0, 0.5, 2.0


class DryRun(BaseModel):
    groups: list[str] = []
    participants: int = 0
    answers: int = 0


def discard_dry_run(library: Library, study_id: int) -> DryRun:
    with library.database.change() as change:
        lock_study(change.connection, study_id)
        remove_participants(change, study_id, study_participants.c.simulated)
    return DryRun()


def dry_run(
    library: Library,
    study_id: int,
    *,
    participants: int | None = None,
    careless: int = 0,
    progress: Progress | None = None,
) -> DryRun:
    """It replaces the last one. `careless` more raters guess, or hold one key down."""
    with library.database.read() as connection:
        study = get_study(connection, study_id)
        sets, crowd = load_sets(connection, study), _Crowd(connection, study)
    groups = study.design.groups
    careful = (
        participants_needed(study, sets) * len(groups) if participants is None else participants
    )
    count = careful + careless
    if min(careful, careless) < 0 or not 0 < count * most_trials(study, sets) <= MOST_ANSWERS:
        raise BadInput(
            f"A dry run gives from 1 to {MOST_ANSWERS} answers.",
            field="participants",
            mend=f"Use 1 to {MOST_ANSWERS // most_trials(study, sets)} participants.",
        )
    discard_dry_run(library, study_id)
    done = DryRun()
    habits = ["careful"] * careful + list(islice(cycle(["guessing", "one key"]), careless))
    for habit, like in zip(habits, cycle(groups)):
        with library.database.change() as change:  # one each, so that people's answers get between
            if lock_study(change.connection, study_id).design != study.design:
                raise Conflict("The study was changed meanwhile.", field="study", mend="Try again.")
            group = simulated_group(change, like).key
            (person,) = add_participants(change.connection, study, 1, group=group, simulated=True)
            trials = assign(change.connection, study, sets, person, group)
            _store(change, person, trials, list(crowd.answers(person, trials, habit)))
        done.groups = list(dict.fromkeys([*done.groups, group]))
        done.participants, done.answers = done.participants + 1, done.answers + len(trials)
        if progress:
            progress(done.participants, count)
    return done


class _Crowd:
    """Sees what the library holds for each texture, rated or estimated, through noise."""

    def __init__(self, connection: sa.Connection, study: StudyRecord) -> None:
        pool, stimuli = Pool(connection, None), list_stimuli(connection, study.id)
        self._keys = pool.space.keys
        unknown = np.random.default_rng(study.design.seed).uniform(
            2, 8, (len(stimuli), len(self._keys))
        )
        self._seen = {}
        for stimulus, made_up in zip(stimuli, unknown, strict=True):
            known = pool.values([stimulus.texture_id])[0] if stimulus.texture_id else made_up
            self._seen[stimulus.id] = np.where(np.isnan(known), made_up, known)
        asked = sa.select(study_items.c.id, study_items.c.target).filter_by(study_id=study.id)
        self._targets = dict(connection.execute(asked).all())

    def answers(self, person: Participant, trials: Sequence[Trial], habit: str) -> Iterator[Answer]:
        rng = np.random.default_rng(person.seed)
        bias = rng.normal(0, _BIAS)
        for number, trial in enumerate(trials):
            seen = self._seen[trial.stimulus_id][self._keys.index(trial.attribute_key)]
            felt = (
                seen + bias + rng.normal(0, _NOISE) if habit == "careful" else rng.integers(1, 10)
            )
            if trial.item_id:
                value = int(abs(felt - self._targets[trial.item_id]) <= _CLOSE_ENOUGH)
            else:
                value = min(max(round(felt), 1), 9)
            yield Answer(
                id=f"simulated-{number}",
                trial=number,
                value=1 if habit == "one key" else value,
                response_ms=rng.lognormal(np.log(150 if habit == "one key" else 1800), 0.4),
            )


def _store(
    change: Change, person: Participant, trials: Sequence[Trial], answers: Sequence[Answer]
) -> None:
    connection = change.connection
    given = list(zip(trials, answers, strict=True))
    connection.execute(sa.insert(study_answers), [answer_row(person, *each) for each in given])
    texture_of = {each.id: each.texture_id for each in list_stimuli(connection, person.study_id)}
    rows = [
        rating_row(person, trial, texture_id, answer.value)
        for trial, answer in given
        if not trial.item_id and (texture_id := texture_of[trial.stimulus_id])
    ]
    if rows:
        connection.execute(sa.insert(ratings), rows)
        stamp_textures(change, (row["texture_id"] for row in rows))
    people = study_participants.c
    finished = {"answered": people.total, "finished_at": people.started_at}
    connection.execute(sa.update(study_participants).filter_by(id=person.id).values(finished))
