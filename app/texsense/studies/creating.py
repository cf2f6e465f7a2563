"""Makes a study from a design."""

import secrets
import time
from collections.abc import Mapping, Sequence

import sqlalchemy as sa

from texsense.catalog.browse import Texture, require_textures
from texsense.errors import BadInput, Conflict
from texsense.ratings.tables import rating_imports, studies
from texsense.runtime.database import Change
from texsense.runtime.library import Library
from texsense.runtime.names import checked_name
from texsense.studies.describing import StudyDetail, describe_study
from texsense.studies.design import MOST_TRIALS, Design
from texsense.studies.records import Kind, Role, Status, get_study, update_study
from texsense.studies.selection import Selection, deal_sets, select
from texsense.studies.stimuli import Progress, copies_of
from texsense.studies.tables import study_designs, study_stimuli
from texsense.studies.trials import load_sets, most_trials
from texsense.studies.wording import with_keys, wording_of

# Ratings take these names without asking.
_RESERVED_NAMES = ("corrections",)


def new_key() -> str:
    return secrets.token_urlsafe(18)


def create_study(
    library: Library, name: str, design: Design, progress: Progress | None = None
) -> StudyDetail:
    """A draft, until the researcher approves its examples."""
    with library.database.read() as connection:
        name, design = checked_new_study(connection, name, design)
        selection = select(connection, design)
    with (
        copies_of(library, selection.everything, design, progress=progress) as tokens,
        library.database.change() as change,
    ):
        study_id = store_study(change, name, design, kind="rating", status="draft")
        store_selection(change, study_id, design, selection, tokens)
        check_length(change.connection, study_id)
        return describe_study(change.connection, study_id)


def checked_new_study(connection: sa.Connection, name: str, design: Design) -> tuple[str, Design]:
    name = checked_name(name, field="name")
    taken = connection.scalar(sa.select(studies.c.id).filter_by(name=name))
    if taken or name in _RESERVED_NAMES:
        raise Conflict(
            f"A study or import called {name!r} exists.", field="name", mend="Choose another name."
        )
    design = with_keys(connection, design)
    wording_of(connection, design)  # so that a misspelt text is refused before any image is made
    return name, design


def store_study(change: Change, name: str, design: Design, *, kind: Kind, status: Status) -> int:
    connection = change.connection
    checked_new_study(connection, name, design)
    study_id: int = connection.execute(
        sa.insert(studies).values(name=name).returning(studies.c.id)
    ).scalar_one()
    connection.execute(
        sa.insert(study_designs).values(
            study_id=study_id,
            kind=kind,
            status=status,
            design=design.model_dump(),
            wording=wording_of(connection, design).model_dump(),
            link_key=new_key(),
            preview_key=new_key(),
            pepper=new_key(),
            created_at=time.time(),
        )
    )
    keep_from_undo(change, design)
    return study_id


def keep_from_undo(change: Change, design: Design) -> None:
    """Undoing an import removes the attributes and groups that it made, but not a study's."""
    attributes = {*design.attributes, *design.wording, *design.examples}
    groups = {*design.groups, *design.group_labels}
    for record in change.connection.execute(sa.select(rating_imports)).all():
        left = {
            "created_attributes": [k for k in record.created_attributes if k not in attributes],
            "created_groups": [key for key in record.created_groups if key not in groups],
        }
        if any(keys != getattr(record, name) for name, keys in left.items()):
            change.connection.execute(sa.update(rating_imports).filter_by(id=record.id), left)


def store_selection(
    change: Change, study_id: int, design: Design, selection: Selection, tokens: Mapping[str, str]
) -> None:
    connection = change.connection
    connection.execute(sa.delete(study_stimuli).filter_by(study_id=study_id))
    sets = deal_sets(len(selection.tests), design.set_size, design.seed)
    store_stimuli(change, study_id, "test", selection.tests, tokens, sets)
    practice = {texture.digest: texture for texture in selection.practice}
    store_stimuli(change, study_id, "practice", list(practice.values()), tokens)
    examples = {t.digest: t for each in selection.examples.values() for t in each}
    others = [texture for digest, texture in examples.items() if digest not in practice]
    store_stimuli(change, study_id, "example", others, tokens)
    wording = wording_of(connection, design)
    wording.examples = {
        key: [tokens[texture.digest] for texture in each]
        for key, each in selection.examples.items()
    }
    update_study(connection, study_id, wording=wording.model_dump())


def store_stimuli(
    change: Change,
    study_id: int,
    role: Role,
    textures: Sequence[Texture],
    tokens: Mapping[str, str],
    sets: Sequence[int] | None = None,
) -> None:
    require_textures(change.connection, [texture.id for texture in textures])
    rows = [
        {"texture_id": texture.id, "collection": texture.collection, "name": texture.name}
        | {"digest": texture.digest, "token": tokens[texture.digest]}
        | {"study_id": study_id, "role": role, "set_index": sets[row] if sets else None}
        for row, texture in enumerate(textures)
    ]
    if rows:
        change.connection.execute(sa.insert(study_stimuli), rows)


def check_length(connection: sa.Connection, study_id: int) -> None:
    study = get_study(connection, study_id)
    if (trials := most_trials(study, load_sets(connection, study))) > MOST_TRIALS:
        raise BadInput(
            f"A participant would have {trials} trials, and the limit is {MOST_TRIALS}.",
            field="sets_per_participant",
            mend="Use fewer or smaller sets, or fewer attributes.",
        )
