"""Imports a file of ratings: all of it or nothing."""

import re
import time
from pathlib import PurePosixPath
from typing import BinaryIO

import sqlalchemy as sa
from pydantic import BaseModel

from texsense.catalog.revisions import stamp_textures
from texsense.catalog.tables import textures
from texsense.errors import Conflict
from texsense.ratings.answers import Answers
from texsense.ratings.attributes import list_attributes, store_attribute
from texsense.ratings.exclusions import exclude_rater
from texsense.ratings.files import limits
from texsense.ratings.files.images import load_matcher
from texsense.ratings.files.parsing import ParsedFile, parse_file
from texsense.ratings.files.vocabulary import Vocabulary
from texsense.ratings.groups import list_groups, store_group
from texsense.ratings.options import ImportOptions
from texsense.ratings.plans import Plan, Write, make_plan, refusal_to_replace
from texsense.ratings.stored import answers_by_study
from texsense.ratings.tables import exclusions, rating_imports, ratings, studies
from texsense.runtime.database import Change, current_revision, in_batches, insert_or_ignore
from texsense.runtime.library import Library
from texsense.runtime.names import MAX_NAME_LENGTH, checked_name, is_printable


class RatedAttribute(BaseModel):
    key: str
    name: str
    low: str
    high: str
    reversed: bool


class ImportSummary(BaseModel):
    # None where nothing changed, since there is then nothing to undo.
    import_id: int | None = None
    # None where the answers belong to several.
    study: str | None
    added: int
    replaced: int
    withdrawn: int
    unchanged: int
    raters: int
    textures: int
    groups: list[str]
    attributes: list[RatedAttribute]
    created_attributes: list[str] = []
    created_groups: list[str] = []
    ignored_columns: list[str]
    notes: list[str]


def import_ratings(
    library: Library, file: BinaryIO, file_name: str, options: ImportOptions
) -> ImportSummary:
    with library.database.read() as connection:
        vocabulary = Vocabulary(list_attributes(connection), list_groups(connection))
        images = load_matcher(connection, options.collection)
    content = file.read(limits.MAX_FILE_MB * limits.MEGABYTE + 1)
    parsed = parse_file(content, vocabulary, images, options)
    file_name = _storable(file_name)
    parts = _named_parts(parsed.studies, file_name, options.study)

    with library.database.read() as connection:
        planned_at = current_revision(connection)
        plan = _plan(connection, parts, file_name, parsed.is_export, options)
    summary = _summary(parsed, plan)
    if plan.changes:
        with library.database.change() as change:
            if change.revision != planned_at + 1:
                plan = _plan(change.connection, parts, file_name, parsed.is_export, options)
                summary = _summary(parsed, plan)
            if plan.changes:
                _store(change, parsed, plan, file_name, summary)
    return summary


def _storable(file_name: str) -> str:
    name = re.split(r"[/\\]", file_name)[-1]
    name = "".join(letter if is_printable(letter) else "_" for letter in name)
    return name[-MAX_NAME_LENGTH:].strip() or "ratings"


def _named_parts(
    parts: dict[str, Answers], file_name: str, study: str | None
) -> dict[str, Answers]:
    named: dict[str, Answers] = {}
    for cell, answers in parts.items():
        name = cell or PurePosixPath(file_name).stem
        if study:
            name = f"{study}: {cell}" if cell and len(parts) > 1 else study
        merged = named.setdefault(checked_name(name, field="study"), answers)
        if merged is not answers:
            for question, repeats in answers.items():
                merged.setdefault(question, []).extend(repeats)
    return named


def _plan(
    connection: sa.Connection,
    parts: dict[str, Answers],
    file_name: str,
    is_export: bool,
    options: ImportOptions,
) -> Plan:
    raters = {question.rater for answers in parts.values() for question in answers}
    stored = answers_by_study(connection, parts, raters)
    same_name = sa.select(rating_imports.c.id).where(rating_imports.c.file == file_name)
    namesakes = set(connection.scalars(same_name))
    excluded = sa.select(studies.c.name, *exclusions.c["group_key", "rater"]).join(exclusions)
    plan = make_plan(
        parts,
        stored,
        options,
        namesakes=namesakes,
        is_export=is_export,
        excluded=set(map(tuple, connection.execute(excluded))),
    )
    if (plan.replaced or plan.withdrawn) and not options.replace:
        raise refusal_to_replace(plan)
    return plan


def _summary(parsed: ParsedFile, plan: Plan) -> ImportSummary:
    flipped, raters, rated = set(), set(), set()
    for study, answers in plan.studies.items():
        for question, repeats in answers.items():
            rated.add(question.texture_id)
            if question.rater is not None:
                raters.add((study, question.group, question.rater))
            if repeats[0].scale.reversed:
                flipped.add(question.attribute)
    backwards = [
        f"{a.key} runs from {a.low} at 1 to {a.high} at 9. If your raters' highest answer meant "
        f"{a.low.lower()}, import the file again with --reverse {a.key} --replace."
        for a in parsed.attributes
        if a.runs_against_its_name and a.key not in flipped and plan.added
    ]
    return ImportSummary(
        study=next(iter(plan.studies)) if len(plan.studies) == 1 else None,
        added=len(plan.added),
        replaced=len(plan.replaced),
        withdrawn=len(plan.withdrawn),
        unchanged=plan.unchanged,
        raters=len(raters),
        textures=len(rated),
        groups=[group.key for group in parsed.groups],
        attributes=[
            RatedAttribute(**a.model_dump(), reversed=a.key in flipped) for a in parsed.attributes
        ],
        ignored_columns=parsed.ignored_columns,
        notes=parsed.notes + plan.notes + backwards,
    )


def _store(
    change: Change, parsed: ParsedFile, plan: Plan, file_name: str, summary: ImportSummary
) -> None:
    connection, writes = change.connection, plan.added + plan.replaced + plan.taken_over
    touched = {write.question.texture_id for write in writes}
    if not touched <= set(connection.scalars(sa.select(textures.c.id))):
        raise Conflict("A rated texture was deleted during the import.", mend="Import it again.")
    attributes = {attribute.key for attribute in list_attributes(connection)}
    groups = {group.key for group in list_groups(connection)}
    summary.created_attributes = [
        store_attribute(change, a).key for a in parsed.attributes if a.key not in attributes
    ]
    summary.created_groups = [
        store_group(change, group).key for group in parsed.groups if group.key not in groups
    ]
    record = sa.insert(rating_imports).values(
        file=file_name,
        created_at=time.time(),
        created_attributes=summary.created_attributes,
        created_groups=summary.created_groups,
    )
    summary.import_id = connection.execute(record.returning(rating_imports.c.id)).scalar_one()
    connection.execute(insert_or_ignore(connection, studies), [{"name": n} for n in plan.studies])
    study_ids = dict(connection.execute(sa.select(studies.c.name, studies.c.id)).all())
    replaced = [write.replaces.id for write in writes if write.replaces]
    for ids in in_batches(replaced + [gone.rating_id for gone in plan.withdrawn]):
        connection.execute(
            sa.update(ratings).where(ratings.c.id.in_(ids)).values(replaced_by=summary.import_id)
        )
    marked = {
        (study_ids[write.study], *write.question[:2]): parsed.exclusions[write.answer.line]
        for write in plan.added
        if write.answer.line in parsed.exclusions
    }
    for (study_id, group, rater), reason in marked.items():
        exclude_rater(change, study_id, group, str(rater), reason)
    for batch in in_batches(writes):
        rows = [_row(write, study_ids[write.study], summary.import_id) for write in batch]
        connection.execute(sa.insert(ratings), rows)
    stamp_textures(change, touched | {gone.question.texture_id for gone in plan.withdrawn})


def _row(write: Write, study_id: int, import_id: int | None) -> dict[str, object]:
    question, answer = write.question, write.answer
    return {
        "study_id": study_id,
        "import_id": import_id,
        "texture_id": question.texture_id,
        "group_key": question.group,
        "attribute_key": question.attribute,
        "rater": question.rater,
        "repeat": write.repeat,
        "votes": answer.votes,
        "raw": answer.raw,
        "scale_min": answer.scale.low,
        "scale_max": answer.scale.high,
        "reversed": answer.scale.reversed,
        "value": answer.value,
    }
