"""Changes a study until someone starts it, and opens and closes it."""

from collections.abc import Mapping
from typing import Any

from pydantic import BaseModel

from texsense.catalog.links import thumbnail_url
from texsense.errors import BadInput, Conflict
from texsense.ratings.attributes import get_attribute
from texsense.runtime.database import Change
from texsense.runtime.library import Library
from texsense.studies.creating import check_length, keep_from_undo, store_selection
from texsense.studies.describing import StudyDetail, describe_study
from texsense.studies.design import ALWAYS_FREE, Design, changed_design, differences
from texsense.studies.records import (
    Status,
    StudyRecord,
    get_study,
    list_stimuli,
    lock_study,
    update_study,
)
from texsense.studies.removing import remove_participants
from texsense.studies.selection import Pool, in_order, select
from texsense.studies.stimuli import Progress, copies_of, discard_stimuli
from texsense.studies.tables import study_participants
from texsense.studies.wording import with_keys, wording_of

_CHOOSE_TESTS = {"collection", "stimuli", "texture_ids", "set_size", "seed"}
_CHOOSE_EXAMPLES = {"examples", "examples_per_attribute", "attributes", "practice_trials"}
_CHANGE_COPIES = {"grey", "size"}
_CANDIDATES = 48


class Candidate(BaseModel):
    texture_id: int
    name: str
    value: float | None
    thumbnail_url: str


def edit_study(
    library: Library, study_id: int, changes: Mapping[str, Any], progress: Progress | None = None
) -> StudyDetail:
    with library.database.read() as connection:
        study = get_study(connection, study_id)
        design = with_keys(connection, changed_design(study.design, changes))
        changed = differences(study.design, design)
        _check_free(study, changed)
        before = list_stimuli(connection, study_id)
        selection = None
        if changed & (_CHOOSE_TESTS | _CHOOSE_EXAMPLES | _CHANGE_COPIES):
            tests = [each.texture_id or 0 for each in before if each.role == "test"]
            stay = all(tests) and not changed & _CHOOSE_TESTS
            selection = select(connection, design, tests=tests if stay else None)
    existing = {} if changed & _CHANGE_COPIES else {each.digest: each.token for each in before}
    needed = selection.everything if selection else []
    with (
        copies_of(library, needed, design, existing=existing, progress=progress) as tokens,
        library.database.change() as change,
    ):
        _store_design(change, study, design, changed)
        if selection:
            store_selection(change, study_id, design, selection, tokens)
            if get_study(change.connection, study_id).wording.examples != study.wording.examples:
                update_study(change.connection, study_id, status="draft")
        check_length(change.connection, study_id)
        detail = describe_study(change.connection, study_id)
        kept = {each.token for each in list_stimuli(change.connection, study_id)}
    discard_stimuli(library, {each.token for each in before} - kept)
    return detail


def _store_design(change: Change, study: StudyRecord, design: Design, changed: set[str]) -> None:
    connection = change.connection
    now = lock_study(connection, study.id)
    _check_free(now, changed)
    if (now.design, now.wording) != (study.design, study.wording):
        raise Conflict("The study was changed meanwhile.", field="study", mend="Try again.")
    update_study(connection, study.id, design=design.model_dump())
    if changed - ALWAYS_FREE:
        remove_participants(change, study.id, study_participants.c.simulated)
        wording = wording_of(connection, design)
        wording.examples = study.wording.examples
        update_study(connection, study.id, wording=wording.model_dump())
        keep_from_undo(change, design)


def _check_free(study: StudyRecord, changed: set[str]) -> None:
    if study.started_at and (frozen := sorted(changed - ALWAYS_FREE)):
        raise Conflict(
            f"Someone has started {study.name!r}, so its design is frozen.",
            field=frozen[0],
            mend=f"Make a new study. Only {', '.join(sorted(ALWAYS_FREE))} can still change.",
        )
    fixed = sorted(changed & (_CHOOSE_TESTS | _CHOOSE_EXAMPLES | _CHANGE_COPIES))
    if study.kind == "judging" and fixed:
        raise BadInput(
            "A judging study's stimuli come from its items.",
            field=fixed[0],
            mend="Make a new study.",
        )


def set_status(library: Library, study_id: int, status: Status) -> StudyDetail:
    """Opening approves the examples. Whoever has started a closed study can still finish it."""
    with library.database.write() as connection:
        lock_study(connection, study_id)
        update_study(connection, study_id, status=status)
        return describe_study(connection, study_id)


def example_candidates(library: Library, study_id: int, attribute: str) -> list[Candidate]:
    """From low to high, or in no order for an attribute without ratings or estimates."""
    with library.database.read() as connection:
        study = get_study(connection, study_id)
        key = get_attribute(connection, attribute).key
        pool = Pool(connection, study.design.collection)
        tests = {each.digest for each in list_stimuli(connection, study_id) if each.role == "test"}
        ids = pool.without(tests)
        values = pool.low_to_high(ids, key, _CANDIDATES)
        return [
            Candidate(
                texture_id=texture.id,
                name=texture.name,
                value=values.get(texture.id),
                thumbnail_url=thumbnail_url(texture),
            )
            for texture in in_order(connection, list(values) or ids[:_CANDIDATES])
        ]
