"""Takes in judgements of an evaluation's hits that were collected elsewhere."""

import sqlalchemy as sa
from pydantic import BaseModel

from texsense.errors import BadInput, Conflict
from texsense.evaluation.retrieval.judgement_rows import UNNAMED, JudgementRow, by_judge, read_rows
from texsense.evaluation.retrieval.outcome import Evaluation, Record
from texsense.evaluation.retrieval.stored import get_record
from texsense.evaluation.tables import judgements
from texsense.ratings.attributes import key_for
from texsense.ratings.files.images import ImageMatcher
from texsense.ratings.wording import counted, quoted
from texsense.runtime.library import Library
from texsense.runtime.names import checked_name

_USE_THE_SHEET = "Fill in this evaluation's own sheet, which `texsense evaluations sheet` writes."


class ImportedJudgements(BaseModel):
    added: int
    replaced: int
    unchanged: int
    evaluation: Evaluation


def get_pooled_record(library: Library, evaluation_id: int) -> Record:
    record = get_record(library, evaluation_id)
    if not record.pool:
        raise BadInput(
            f"Evaluation {evaluation_id} has no hits for people to judge.",
            field="id",
            mend="Start one with `texsense evaluate --judged-by people`.",
        )
    return record


def import_judgements(
    library: Library,
    evaluation_id: int,
    content: bytes,
    *,
    judge: str | None = None,
    replace: bool = False,
) -> ImportedJudgements:
    """All of the table or none. `judge` answers in the rows that name nobody."""
    record = get_pooled_record(library, evaluation_id)
    rows = [row for row in read_rows(content, ("query", "image")) if row.meets is not None]
    unnamed = checked_name(judge, field="judge") if judge else UNNAMED
    answers = by_judge(zip(_items(record, rows), rows, strict=True), unnamed)
    with library.database.change() as change:  # one at a time, so that the check holds
        connection, own = change.connection, judgements.c.result_id == evaluation_id
        stored = connection.execute(sa.select(judgements).where(own))
        earlier = {(row.item, row.judge): row.meets for row in stored}
        changed = [key for key, meets in answers.items() if earlier.get(key, meets) != meets]
        if changed and not replace:
            raise Conflict(
                f"The table would change {counted(len(changed), 'earlier answer')} of the judge "
                f"{quoted(changed[0][1])}.",
                field="replace",
                mend="If it is another person's, name that judge. Otherwise use --replace.",
            )
        connection.execute(sa.delete(judgements).where(own))
        connection.execute(
            sa.insert(judgements),
            [
                {"result_id": evaluation_id, "item": item, "judge": name, "meets": meets}
                for (item, name), meets in (earlier | answers).items()
            ],
        )
    added = len(answers.keys() - earlier.keys())
    return ImportedJudgements(
        added=added,
        replaced=len(changed),
        unchanged=len(answers) - added - len(changed),
        evaluation=get_record(library, evaluation_id).evaluation,
    )


def _items(record: Record, rows: list[JudgementRow]) -> list[int]:
    """Each row's place in the pool."""
    places = {item: place for place, item in enumerate(record.pool)}
    attributes = {number: asked.attribute for number, asked in record.asked.items()}
    matcher = ImageMatcher((hit, "", name, name) for hit, name in record.names.items())
    hits = [matcher.texture_id(row.cells["image"], "", row.line) for row in rows]
    matcher.refuse_failures()
    items = []
    for row, hit in zip(rows, hits, strict=True):
        number, named = row.whole_number("query", len(attributes)), row.cells["attribute"]
        if named and key_for(named) != attributes[number]:
            raise row.error(f"query {number} is not about {quoted(named)}", _USE_THE_SHEET)
        if (number, hit) not in places:
            raise row.error(f"{record.names[hit]} is no hit of query {number}", _USE_THE_SHEET)
        items.append(places[number, hit])
    return items
