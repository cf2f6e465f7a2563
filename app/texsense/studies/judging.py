"""Studies that ask whether an image meets a query. Their answers never become ratings."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import sqlalchemy as sa

from texsense.errors import BadInput
from texsense.ratings.attributes import get_attribute
from texsense.ratings.exclusions import excluded_raters
from texsense.ratings.groups import ALL
from texsense.runtime.library import Library
from texsense.studies.creating import check_length, checked_new_study, store_stimuli, store_study
from texsense.studies.describing import StudyDetail, describe_study
from texsense.studies.design import MOST_STIMULI, MOST_TRIALS, parse_design
from texsense.studies.records import list_stimuli
from texsense.studies.selection import deal_sets, in_order
from texsense.studies.stimuli import copies_of
from texsense.studies.tables import study_answers, study_items, study_participants, study_stimuli

_USUAL_TRIALS = 200


class JudgingItem(NamedTuple):
    texture_id: int
    attribute: str
    target: float
    prompt: str


class Judgement(NamedTuple):
    # Its place in the list that the study was made from.
    item: int
    texture_id: int | None
    attribute: str
    target: float
    rater: str
    group: str
    yes: bool


def create_judging_study(
    library: Library,
    name: str,
    items: Sequence[JudgingItem],
    *,
    group: str = ALL,
    observers: int = 5,
    **design_fields: Any,
) -> StudyDetail:
    """It opens at once, with no examples to approve."""
    if not 1 <= len(items) <= MOST_TRIALS or len({i.texture_id for i in items}) > MOST_STIMULI:
        raise BadInput(
            f"A judging study takes 1 to {MOST_TRIALS} items, of up to {MOST_STIMULI} textures.",
            field="items",
        )
    fields = {"groups": [group], "target_ratings": observers} | design_fields
    fields |= {"practice_trials": 0, "examples_per_attribute": 0}
    fields["attributes"] = list(dict.fromkeys(item.attribute for item in items))
    design = parse_design(fields)
    if "sets_per_participant" not in fields:
        design.sets_per_participant = max(1, _USUAL_TRIALS // design.set_size)
    with library.database.read() as connection:
        key_of = {each: get_attribute(connection, each).key for each in design.attributes}
        name, design = checked_new_study(connection, name, design)
        textures = in_order(connection, [item.texture_id for item in items])
    images = list({texture.digest: texture for texture in textures}.values())
    with copies_of(library, images, design) as tokens, library.database.change() as change:
        connection = change.connection
        study_id = store_study(change, name, design, kind="judging", status="open")
        store_stimuli(change, study_id, "test", images, tokens)
        id_of = {each.digest: each.id for each in list_stimuli(connection, study_id)}
        sets = deal_sets(len(items), design.set_size, design.seed)
        rows = [
            {"study_id": study_id, "position": row, "set_index": sets[row], "prompt": item.prompt}
            | {"stimulus_id": id_of[textures[row].digest], "target": item.target}
            | {"attribute_key": key_of[item.attribute]}
            for row, item in enumerate(items)
        ]
        connection.execute(sa.insert(study_items), rows)
        check_length(connection, study_id)
        return describe_study(connection, study_id)


def read_judgements(
    connection: sa.Connection, study_id: int, *, simulated: bool = False
) -> list[Judgement]:
    """One for each observer and item. A repeat only checks the observer, and is left out."""
    answers, people, items = study_answers.c, study_participants.c, study_items.c
    query = (
        sa.select(items.position, study_stimuli.c.texture_id, items.attribute_key, items.target)
        .add_columns(people.rater, people.group_key, answers.value == 1)
        .select_from(study_answers.join(study_participants))
        .join(study_items, items.id == answers.item_id)
        .join(study_stimuli, study_stimuli.c.id == items.stimulus_id)
        .where(people.study_id == study_id, people.simulated == simulated)
        .where(~answers.undone, answers.repeat == 1)
        .order_by(items.position, people.id)
    )
    excluded = excluded_raters(connection, study_id)
    found = map(Judgement._make, connection.execute(query))
    return [each for each in found if (each.group, each.rater) not in excluded]
