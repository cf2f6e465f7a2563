"""What a rating session recorded about each trial, beyond its answer."""

import pandas as pd
import sqlalchemy as sa

from texsense.ratings.attributes import HIGHEST, LOWEST
from texsense.studies.records import StudyRecord
from texsense.studies.tables import study_answers, study_items, study_participants, study_stimuli

_DISPLAY = ("screen_width", "screen_height", "pixel_ratio", "pixels_per_mm")


def load_session_trials(connection: sa.Connection, study: StudyRecord) -> pd.DataFrame:
    answers, stimuli, people = study_answers.c, study_stimuli.c, study_participants.c
    columns = {
        "participant": answers.participant_id,
        "texture_id": stimuli.texture_id,
        "collection": stimuli.collection,
        "image": stimuli.name,
        "image_sha256": stimuli.digest,
        "attribute": answers.attribute_key,
        "repeat": answers.repeat,
        "raw": answers.value,
        "trial": answers.trial + 1,
        "block": answers.block + 1,
        "set": answers.set_index + 1,
    } | {
        c.name: c for c in answers["response_ms", "shown_px", "input", "interrupted", "answered_at"]
    }
    judging = study.kind == "judging"
    if judging:
        columns |= {"target": study_items.c.target, "prompt": study_items.c.prompt}
    query = (
        sa.select(*columns.values())
        .join_from(study_answers, study_participants)
        .join(study_stimuli, stimuli.id == answers.stimulus_id)
        .outerjoin(study_items, study_items.c.id == answers.item_id)
        .where(people.study_id == study.id, ~answers.undone)
    )
    trials = pd.DataFrame(connection.execute(query).all(), columns=list(columns))
    low, high = (0, 1) if judging else (LOWEST, HIGHEST)
    trials = trials.join(_participants(connection, study), on="participant")
    trials = trials.assign(study=study.name, scale_min=low, scale_max=high, reversed=False)
    keys = dict.fromkeys(("group", "rater", "attribute"), "str")
    return trials.drop(columns="participant").astype(keys | {"texture_id": float, "repeat": int})


def _participants(connection: sa.Connection, study: StudyRecord) -> pd.DataFrame:
    """Their links and the hashes of their Prolific ids stay behind."""
    questions = list(dict.fromkeys(study.design.questions))
    rows = {
        row.id: (
            *(row.group_key, row.rater, row.finished_at is not None, row.seed),
            *map(row.display.get, _DISPLAY),
            *map(row.background.get, questions),
        )
        for row in connection.execute(sa.select(study_participants).filter_by(study_id=study.id))
    }
    columns = ["group", "rater", "finished", "seed", *_DISPLAY, *questions]
    return pd.DataFrame(list(rows.values()), index=list(rows), columns=columns)
