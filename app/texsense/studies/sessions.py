"""All that a participant's page needs, at once, so that it runs on without the network."""

import random
from collections.abc import Sequence
from itertools import chain, cycle
from typing import Literal

import sqlalchemy as sa
from pydantic import BaseModel

from texsense.ratings.attributes import Attribute
from texsense.runtime.library import Library
from texsense.studies.describing import image_url
from texsense.studies.links import Link, LinkKind, follow
from texsense.studies.progress import Progress, progress_of
from texsense.studies.records import Kind, StudyRecord, list_stimuli
from texsense.studies.tables import study_items
from texsense.studies.trials import Trial, load_sets, load_trials, most_trials, order_trials
from texsense.studies.wording import CHOICES

_SHOWN_FIELDS = {"language", "direction", "prolific", "size", "size_mm", "break_seconds"}
_SHOWN_FIELDS |= {"min_screen_width", "min_screen_height"}


class Choice(BaseModel):
    key: str
    label: str


class BackgroundQuestion(Choice):
    # Empty where the answer is a whole number.
    choices: list[Choice]


class ExplainedAttribute(Attribute, frozen=True):
    examples: list[str]


class ShownTrial(BaseModel):
    image: str
    attribute: str
    block: int = 0
    prompt: str | None = None


class Session(BaseModel):
    link: LinkKind
    key: str
    state: Literal["new", "running", "finished", "closed"]
    kind: Kind
    rater: str | None
    language: str
    direction: str
    texts: dict[str, str]
    prolific: bool
    size: int
    size_mm: float | None
    min_screen_width: int
    min_screen_height: int
    break_seconds: int
    expected_trials: int
    # Empty where the group is known.
    groups: list[Choice]
    questions: list[BackgroundQuestion]
    attributes: list[ExplainedAttribute]
    practice: list[ShownTrial]
    trials: list[ShownTrial]
    progress: Progress


def show_session(library: Library, key: str) -> Session:
    with library.database.read() as connection:
        return session_for(connection, follow(connection, key))


def settled_group(link: Link) -> str | None:
    groups = link.study.design.groups
    if link.participant and link.participant.group_key in groups:
        return str(link.participant.group_key)
    return groups[0] if len(groups) == 1 else None


def preview_trials(connection: sa.Connection, study: StudyRecord) -> list[Trial]:
    sets, seed = load_sets(connection, study), study.design.seed
    dealt = random.Random(seed).sample(
        list(sets), min(study.design.sets_per_participant, len(sets))
    )
    return list(chain(*order_trials(study, sets, dealt, seed)))


def session_for(connection: sa.Connection, link: Link, trials: Sequence[Trial] = ()) -> Session:
    """`trials` are for a preview, which has none stored."""
    study, person = link.study, link.participant
    progress = Progress(next=0, total=len(trials))
    if person and person.started_at:
        trials, progress = load_trials(connection, person.id), progress_of(connection, person)
    stimuli = list_stimuli(connection, study.id)
    urls = {each.id: image_url(link.key, each.token) for each in stimuli}
    practice = [urls[each.id] for each in stimuli if each.role == "practice"]
    asked = sa.select(study_items.c.id, study_items.c.prompt).filter_by(study_id=study.id)
    prompts = dict(connection.execute(asked).all())
    groups = {} if settled_group(link) or trials else study.wording.groups
    waiting = "new" if study.status == "open" or link.kind == "preview" else "closed"
    return Session(
        link=link.kind,
        key=link.key,
        state="finished" if progress.completion else "running" if trials else waiting,
        kind=study.kind,
        rater=person.rater if person else None,
        texts=study.texts,
        **study.design.model_dump(include=_SHOWN_FIELDS),
        expected_trials=len(trials) or most_trials(study, load_sets(connection, study)),
        groups=[Choice(key=key, label=label) for key, label in groups.items()],
        questions=_questions(study),
        attributes=[
            ExplainedAttribute(
                **dict(each),
                examples=[image_url(link.key, t) for t in study.wording.examples.get(each.key, [])],
            )
            for each in study.attributes
        ],
        practice=[
            ShownTrial(image=url, attribute=key)
            for url, key in zip(practice, cycle(study.design.attributes))
        ],
        trials=[
            ShownTrial(
                image=urls[trial.stimulus_id],
                attribute=trial.attribute_key,
                block=trial.block,
                prompt=prompts.get(trial.item_id),
            )
            for trial in trials
        ],
        progress=progress,
    )


def _questions(study: StudyRecord) -> list[BackgroundQuestion]:
    texts = study.texts
    return [
        BackgroundQuestion(
            key=key,
            label=texts[f"question_{key}"],
            choices=[Choice(key=c, label=texts[f"question_{key}_{c}"]) for c in CHOICES[key]],
        )
        for key in study.design.questions
    ]
