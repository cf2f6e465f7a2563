"""Deletes textures and studies, and people's answers only with consent."""

from collections.abc import Sequence

import sqlalchemy as sa

from texsense.catalog.browse import get_collection_id, require_textures
from texsense.catalog.removal import release_files, remove_textures
from texsense.catalog.tables import collections, textures
from texsense.errors import Conflict
from texsense.ratings.means import is_rated
from texsense.ratings.tables import ratings, studies
from texsense.runtime.database import Change
from texsense.runtime.jobs.records import cancel_job, list_jobs
from texsense.runtime.library import Library
from texsense.studies.describing import describe_study
from texsense.studies.records import list_stimuli, lock_study
from texsense.studies.removing import remove_participants
from texsense.studies.results.purging import purge_study
from texsense.studies.stimuli import discard_stimuli
from texsense.studies.tables import study_designs, study_stimuli
from texsense.workflows.study_withdrawal import forget_predictors, scrub


def delete_textures(library: Library, ids: Sequence[int], *, confirm: bool = False) -> int:
    with library.database.change() as change:
        require_textures(change.connection, ids)
        deleted, digests = _remove(change, textures.c.id.in_(ids), confirm)
    release_files(library, digests)
    return deleted


def delete_collection(library: Library, name: str, *, confirm: bool = False) -> int:
    with library.database.change() as change:
        collection_id = get_collection_id(change.connection, name)
        deleted, digests = _remove(change, textures.c.collection_id == collection_id, confirm)
        change.connection.execute(sa.delete(collections).filter_by(id=collection_id))
    # An import that was interrupted would otherwise resume later, and bring it all back.
    for job in list_jobs(library, unfinished=True):
        if job.kind in ("import", "rescan") and job.params["collection"] == name:
            cancel_job(library, job.id)
    release_files(library, digests)
    return deleted


def delete_study(library: Library, study_id: int, *, confirm: bool = False) -> str:
    """Its name. Ratings that were imported under that name stay."""
    with library.database.change() as change:
        connection = change.connection
        study = lock_study(connection, study_id)
        people = describe_study(connection, study_id).participants
        if people and not confirm:
            raise Conflict(
                f"The answers of {people} participants would be deleted for good.",
                field="confirm",
                mend="Confirm to delete them, or close the study to keep them.",
            )
        tokens = [stimulus.token for stimulus in list_stimuli(connection, study_id)]
        purge_study(change, study_id)
        remove_participants(change, study_id, sa.true())
        connection.execute(sa.delete(study_designs).filter_by(study_id=study_id))
        imported = sa.exists().where(ratings.c.study_id == study_id)
        connection.execute(sa.delete(studies).where(studies.c.id == study_id, ~imported))
        if people and study.kind == "rating":
            forget_predictors(change, study.design.groups)
    discard_stimuli(library, tokens)
    if people:
        scrub(library)
    return study.name


def _remove(change: Change, which: sa.ColumnElement[bool], confirm: bool) -> tuple[int, list[str]]:
    rated = change.connection.scalars(sa.select(textures.c.name).where(which, is_rated())).all()
    if rated and not confirm:
        subject = f"{rated[0]} has" if len(rated) == 1 else f"{len(rated)} of these textures have"
        raise Conflict(
            f"{subject} ratings, which would be deleted too.",
            field="confirm",
            mend="Confirm to delete both.",
        )
    shown = (
        sa.select(textures.c.name, studies.c.name)
        .select_from(study_stimuli.join(textures))
        .join(studies, studies.c.id == study_stimuli.c.study_id)
        .where(which, study_stimuli.c.role == "test")
    )
    if not confirm and (use := change.connection.execute(shown.limit(1)).first()):
        raise Conflict(
            f"{use[0]} is a stimulus of the study {use[1]!r}, which would go on showing its copy.",
            field="confirm",
            mend="Confirm to delete it from the library. Its answers then count in no search.",
        )
    return remove_textures(change, which)
