"""The order of one participant's trials."""

import random
from collections import defaultdict
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import sqlalchemy as sa

from texsense.studies.records import StudyRecord
from texsense.studies.tables import study_assignments, study_items, study_stimuli


class Trial(NamedTuple):
    set_index: int
    block: int
    stimulus_id: int
    item_id: int | None
    attribute_key: str
    repeat: int


class Member(NamedTuple):
    """Of a set: a stimulus, or in a judging study an item with its own attribute."""

    stimulus_id: int
    item_id: int | None = None
    attribute_key: str | None = None


Sets = dict[int, list[Member]]


def load_sets(connection: sa.Connection, study: StudyRecord) -> Sets:
    if study.kind == "judging":
        table, columns = study_items, ("stimulus_id", "id", "attribute_key")
    else:
        table, columns = study_stimuli, ("id",)  # type: ignore[assignment]
    query = sa.select(table.c.set_index, *table.c[columns]).filter_by(study_id=study.id)
    sets: Sets = defaultdict(list)
    for index, *member in connection.execute(query.order_by(table.c.id)):
        if index is not None:
            sets[index].append(Member(*member))
    return dict(sorted(sets.items()))


def most_trials(study: StudyRecord, sets: Sets) -> int:
    """What a participant who is dealt the largest sets gets."""
    design = study.design
    sizes = sorted(map(len, sets.values()), reverse=True)[: design.sets_per_participant]
    blocks = len(design.attributes) if study.kind == "rating" else 1
    return blocks * sum(size + min(design.repeats, size // 2) for size in sizes)


def order_trials(
    study: StudyRecord, sets: Sets, dealt: Sequence[int], seed: int
) -> Iterator[list[Trial]]:
    """Set by set. A block is one attribute across a set, and it ends with its repeats."""
    rng = random.Random(seed)
    keys = study.design.attributes if study.kind == "rating" else [""]
    block = 0
    for index in dealt:
        trials: list[Trial] = []
        for key in rng.sample(keys, len(keys)):
            members = rng.sample(sets[index], len(sets[index]))
            early = members[: len(members) // 2]  # the later half would still be remembered
            again = rng.sample(early, min(study.design.repeats, len(early)))
            trials += (
                Trial(index, block, m.stimulus_id, m.item_id, m.attribute_key or key, repeat)
                for repeat, shown in ((1, members), (2, again))
                for m in shown
            )
            block += 1
        yield trials


def load_trials(connection: sa.Connection, participant_id: int) -> list[Trial]:
    own = sa.select(study_assignments.c.trials).filter_by(participant_id=participant_id)
    stored = connection.scalars(own.order_by(study_assignments.c.position))
    return [Trial(*trial) for trials in stored for trial in trials]
