"""Studies and their stimuli, as the database holds them."""

from dataclasses import dataclass
from typing import Literal

import sqlalchemy as sa

from texsense.catalog.browse import MAX_ID
from texsense.catalog.tables import textures
from texsense.errors import NotFound
from texsense.ratings.attributes import Attribute
from texsense.ratings.tables import studies
from texsense.runtime.names import checked_name
from texsense.studies.design import Design
from texsense.studies.tables import study_designs, study_stimuli
from texsense.studies.wording import Wording, default_texts

Kind = Literal["rating", "judging"]
Status = Literal["draft", "open", "closed"]
Role = Literal["test", "example", "practice"]

_STUDIES = sa.select(studies, *study_designs.c[1:]).join(study_designs)


@dataclass(frozen=True)
class StudyRecord:
    id: int
    name: str
    kind: Kind
    status: Status
    design: Design
    wording: Wording
    link_key: str
    preview_key: str
    pepper: str
    created_at: float
    started_at: float | None

    @property
    def attributes(self) -> list[Attribute]:
        return self.wording.attributes

    @property
    def texts(self) -> dict[str, str]:
        return default_texts() | self.wording.texts


@dataclass(frozen=True)
class Stimulus:
    id: int
    study_id: int
    role: Role
    texture_id: int | None
    collection: str
    name: str
    digest: str
    token: str
    set_index: int | None


def find_studies(connection: sa.Connection, *which: sa.ColumnElement[bool]) -> list[StudyRecord]:
    found = []
    for row in connection.execute(_STUDIES.where(*which).order_by(studies.c.id)):
        fields = row._asdict()
        fields.update(design=Design(**row.design), wording=Wording(**row.wording))
        found.append(StudyRecord(**fields))
    return found


def get_study(connection: sa.Connection, study: int | str) -> StudyRecord:
    """By id or by name."""
    if isinstance(study, str):
        found = find_studies(connection, studies.c.name == checked_name(study, field="study"))
    else:
        found = find_studies(connection, studies.c.id == study) if 0 < study <= MAX_ID else []
    if not found:
        raise NotFound(
            f"There is no study {study!r}.",
            field="study",
            mend="`texsense studies list` shows them.",
        )
    return found[0]


def lock_study(connection: sa.Connection, study_id: int) -> StudyRecord:
    """Writers that hold this run one at a time, as all of SQLite's do anyway."""
    if 0 < study_id <= MAX_ID:
        own = sa.select(study_designs.c.study_id).filter_by(study_id=study_id)
        connection.execute(own.with_for_update(key_share=True))
    return get_study(connection, study_id)


def update_study(connection: sa.Connection, study_id: int, **values: object) -> None:
    connection.execute(sa.update(study_designs).filter_by(study_id=study_id).values(values))


def is_test_stimulus() -> sa.Exists:
    """A condition on `textures`."""
    return sa.exists().where(
        study_stimuli.c.texture_id == textures.c.id, study_stimuli.c.role == "test"
    )


def list_stimuli(connection: sa.Connection, study_id: int) -> list[Stimulus]:
    query = sa.select(study_stimuli).filter_by(study_id=study_id).order_by(study_stimuli.c.id)
    return [Stimulus(*row) for row in connection.execute(query)]
