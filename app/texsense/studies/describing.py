"""A study as its researcher sees it."""

from typing import Any

import sqlalchemy as sa
from pydantic import BaseModel

from texsense.ratings.attributes import Attribute
from texsense.runtime.library import Library
from texsense.studies.design import Design
from texsense.studies.records import (
    Kind,
    Status,
    Stimulus,
    StudyRecord,
    find_studies,
    get_study,
    list_stimuli,
)
from texsense.studies.tables import study_participants, study_stimuli
from texsense.studies.trials import Sets, load_sets, most_trials

_PROLIFIC_PARAMETERS = (
    "?PROLIFIC_PID={{%PROLIFIC_PID%}}&STUDY_ID={{%STUDY_ID%}}&SESSION_ID={{%SESSION_ID%}}"
)


class StudySummary(BaseModel):
    id: int
    name: str
    kind: Kind
    status: Status
    frozen: bool
    created_at: float
    stimuli: int
    # People who have started, those of them who have finished, and a dry run's raters.
    participants: int
    finished: int
    simulated: int


class ShownStimulus(BaseModel):
    texture_id: int | None
    name: str
    set: int | None
    image_url: str


class StudyDetail(StudySummary):
    design: Design
    texts: dict[str, str]
    attributes: list[Attribute]
    sets: int
    trials_per_participant: int
    participants_needed: int
    open_link: str | None
    prolific_link: str | None
    preview_link: str
    tests: list[ShownStimulus]
    practice: list[ShownStimulus]
    examples: dict[str, list[ShownStimulus]]


def link_for(key: str) -> str:
    return f"/participate/{key}"


def image_url(key: str, token: str) -> str:
    return f"{link_for(key)}/images/{token}"


def participants_needed(study: StudyRecord, sets: Sets) -> int:
    """In each group, for every set to reach the target."""
    each = min(study.design.sets_per_participant, len(sets))
    return -(-len(sets) * study.design.target_ratings // each)


def list_studies(library: Library) -> list[StudySummary]:
    with library.database.read() as connection:
        return [_summary(connection, study) for study in find_studies(connection)]


def show_study(library: Library, study: int | str) -> StudyDetail:
    with library.database.read() as connection:
        return describe_study(connection, study)


def show_words(library: Library, which: int | str) -> dict[str, Any]:
    """Every word that participants see, as fields of a design."""
    with library.database.read() as connection:
        study = get_study(connection, which)
    return study.design.model_dump(include={"language", "direction"}) | {
        "texts": study.texts,
        "wording": {each.key: each.model_dump(exclude={"key"}) for each in study.attributes},
        "group_labels": study.wording.groups,
    }


def describe_study(connection: sa.Connection, which: int | str) -> StudyDetail:
    study = get_study(connection, which)
    stimuli, sets = list_stimuli(connection, study.id), load_sets(connection, study)
    shown = {each.token: _shown(study, each) for each in stimuli}
    link = link_for(study.link_key) if study.design.open_link else None
    return StudyDetail(
        **dict(_summary(connection, study)),
        design=study.design,
        texts=study.texts,
        attributes=study.attributes,
        sets=len(sets),
        trials_per_participant=most_trials(study, sets),
        participants_needed=participants_needed(study, sets),
        open_link=link,
        prolific_link=link and link + _PROLIFIC_PARAMETERS,
        preview_link=link_for(study.preview_key),
        tests=[shown[each.token] for each in stimuli if each.role == "test"],
        practice=[shown[each.token] for each in stimuli if each.role == "practice"],
        examples={
            key: [shown[token] for token in tokens]
            for key, tokens in study.wording.examples.items()
        },
    )


def _shown(study: StudyRecord, stimulus: Stimulus) -> ShownStimulus:
    return ShownStimulus(
        texture_id=stimulus.texture_id,
        name=stimulus.name,
        set=stimulus.set_index,
        image_url=image_url(study.preview_key, stimulus.token),
    )


def _summary(connection: sa.Connection, study: StudyRecord) -> StudySummary:
    people = study_participants.c
    counts = sa.select(
        sa.func.count(people.started_at).filter(~people.simulated).label("participants"),
        sa.func.count(people.finished_at).filter(~people.simulated).label("finished"),
        sa.func.count().filter(people.simulated).label("simulated"),
    ).where(people.study_id == study.id)
    tests = sa.select(sa.func.count(study_stimuli.c.id)).filter_by(study_id=study.id, role="test")
    return StudySummary(
        id=study.id,
        name=study.name,
        kind=study.kind,
        status=study.status,
        frozen=study.started_at is not None,
        created_at=study.created_at,
        stimuli=connection.execute(tests).scalar_one(),
        **connection.execute(counts).one()._asdict(),
    )
