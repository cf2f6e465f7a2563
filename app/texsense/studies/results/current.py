"""A study as the library holds it now: one table of trials, and what describes it."""

from collections import defaultdict
from importlib.metadata import version

import pandas as pd
import sqlalchemy as sa

from texsense.catalog.tables import collections, textures
from texsense.ratings.attributes import list_attributes
from texsense.ratings.counting import QUESTION, TYPES, load_answers
from texsense.ratings.exclusions import excluded_raters
from texsense.ratings.groups import PERSONAL, list_groups
from texsense.ratings.tables import ratings, studies
from texsense.studies.records import StudyRecord, find_studies, list_stimuli
from texsense.studies.results.records import Description, Protocol
from texsense.studies.results.session_trials import load_session_trials
from texsense.studies.tables import study_participants, study_stimuli

_SLOT = ["group", "rater", "texture_id", "attribute", "repeat"]
_IMAGE = ["collection", "image", "image_sha256"]
# Whoever has these can claim a participant's pay, and reports get passed around.
_SECRET = {"completion_code", "completion_url"}


def describe_now(connection: sa.Connection, study_id: int | None) -> Description:
    means = sa.select(ratings.c.group_key, ratings.c.attribute_key).distinct()
    means = means.filter_by(rater=None, replaced_by=None)
    published = defaultdict(list)
    for group, key in connection.execute(means.filter_by(study_id=study_id) if study_id else means):
        published[group].append(key)
    designed = find_studies(connection, studies.c.id == study_id)
    # A study's own wording is what its participants answered.
    attributes = [*list_attributes(connection), *(a for each in designed for a in each.attributes)]
    groups = list_groups(connection)
    return Description(
        study=connection.scalar(sa.select(studies.c.name).filter_by(id=study_id)),
        attributes=list({attribute.key: attribute for attribute in attributes}.values()),
        groups=[group for group in groups if group.kind != PERSONAL],
        published=published,
        protocol=_protocol(connection, designed[0]) if designed else None,
        seed=designed[0].design.seed if designed else 0,
        version=version("texsense"),
    )


def load_trials(
    connection: sa.Connection,
    study_id: int | None,
    *,
    group: str | None = None,
    detailed: bool = False,
) -> pd.DataFrame:
    """The answers with their sets. Only one study's can be `detailed`."""
    trials = load_answers(connection, group=group, study_id=study_id, with_excluded=True)
    in_sets = (
        sa.select(studies.c.name, study_stimuli.c.texture_id, study_stimuli.c.set_index + 1)
        .join_from(study_stimuli, studies, study_stimuli.c.study_id == studies.c.id)
        .where(study_stimuli.c.set_index.is_not(None), study_stimuli.c.texture_id.is_not(None))
    )
    types = {"study": "str", "texture_id": "int64", "set": "float64"}
    sets = pd.DataFrame(connection.execute(in_sets).all(), columns=list(types)).astype(types)
    trials = trials.merge(sets, how="left", on=["study", "texture_id"])
    return in_order(_detailed(connection, study_id, trials)) if study_id and detailed else trials


def in_order(trials: pd.DataFrame) -> pd.DataFrame:
    """The same order and types, whether the table is new or comes from a snapshot."""
    known = "int64" if trials["texture_id"].notna().all() else "float64"
    order = [*QUESTION, "repeat", *({"trial"} & set(trials))]
    return trials.astype(TYPES | {"texture_id": known}).sort_values(order, ignore_index=True)


def raters_of(connection: sa.Connection, study_id: int) -> set[tuple[str, str]]:
    either = sa.union(
        *(
            sa.select(table.c.group_key, table.c.rater).filter_by(study_id=study_id)
            for table in (ratings, study_participants)
        )
    )
    return {(group, rater) for group, rater in connection.execute(either)}


def _detailed(connection: sa.Connection, study_id: int, trials: pd.DataFrame) -> pd.DataFrame:
    rated = sa.select(ratings.c.texture_id).filter_by(study_id=study_id)
    named = (
        sa.select(textures.c.id, collections.c.name, textures.c.name, textures.c.digest)
        .join_from(textures, collections)
        .where(textures.c.id.in_(rated))
    )
    images = pd.DataFrame(connection.execute(named).all(), columns=["texture_id", *_IMAGE])
    trials = trials.merge(images.astype({"texture_id": "int64"}), how="left", on="texture_id")
    for study in find_studies(connection, studies.c.id == study_id):
        # Outer, since judgements and the trials of deleted textures have no rating.
        shown = load_session_trials(connection, study)
        trials = trials.merge(shown, how="outer", on=_SLOT, suffixes=("", "_shown"))
        for column in [c for c in shown if f"{c}_shown" in trials]:
            unrated = trials["value"].isna()
            trials[column] = trials[column].astype(object)
            trials.loc[unrated, column] = trials.pop(f"{column}_shown")[unrated]
    reasons = excluded_raters(connection, study_id)
    reason = [reasons.get(who) for who in zip(trials["group"], trials["rater"], strict=True)]
    return trials.assign(excluded=[each is not None for each in reason], exclusion_reason=reason)


def _protocol(connection: sa.Connection, study: StudyRecord) -> Protocol:
    stimuli = list_stimuli(connection, study.id)
    tests = [each for each in stimuli if each.role == "test"]
    return Protocol(
        kind=study.kind,
        design=study.design.model_dump(mode="json", exclude=_SECRET),
        display_notes=study.texts["display_notes"],
        choices={
            question: {
                key.removeprefix(f"question_{question}_"): text
                for key, text in study.texts.items()
                if key.startswith(f"question_{question}_")
            }
            for question in study.design.questions
        },
        stimuli=len(tests),
        sets=len({each.set_index for each in tests}),
        practice_trials=sum(each.role == "practice" for each in stimuli),
        attributes_with_examples=sum(map(bool, study.wording.examples.values())),
    )
