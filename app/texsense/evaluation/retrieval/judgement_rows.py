"""Reads a table of yes and no, however its author saved it."""

import unicodedata
from collections.abc import Hashable, Iterable, Sequence
from typing import NamedTuple

from texsense.errors import BadInput, TooLarge
from texsense.ratings.files.cells import is_gap, read_answer
from texsense.ratings.files.headings import squashed
from texsense.ratings.files.sheets import Row, read_sheet
from texsense.ratings.wording import listed, quoted
from texsense.runtime.names import checked_name

MAX_FILE_MB = 32
UNNAMED = "unnamed"

_HEADINGS = {
    spelling: column
    for column, spellings in {
        "meets": "meets judgement judgment verdict answer relevant",
        "judge": "judge observer rater participant",
        "image": "image file hit texture",
        "query": "query",
        "attribute": "attribute",
        "method": "method model",
        "rank": "rank",
    }.items()
    for spelling in spellings.split()
}
_ANSWERS = {"yes": True, "y": True, "true": True, "no": False, "n": False, "false": False}


class JudgementRow(NamedTuple):
    line: int
    # By column, where a column that the table lacks is empty.
    cells: dict[str, str]
    meets: bool | None

    def whole_number(self, column: str, most: int) -> int:
        number, _ = read_answer(self.cells[column]) or (0, "")
        if number % 1 or not 1 <= number <= most:
            raise self.error(
                f"the {column} is {quoted(self.cells[column])}", f"Use a number from 1 to {most}."
            )
        return int(number)

    def name(self, column: str) -> str:
        try:
            return checked_name(unicodedata.normalize("NFKC", self.cells[column]), field=column)
        except BadInput as error:
            raise self.error(f"the {column} can't be used", str(error)) from None

    def error(self, cause: str, mend: str) -> BadInput:
        return BadInput(f"In line {self.line}, {cause}.", field="file", mend=mend)


def read_rows(content: bytes, needed: Sequence[str]) -> list[JudgementRow]:
    if len(content) > MAX_FILE_MB * 2**20:
        raise TooLarge(f"A table of judgements may have {MAX_FILE_MB} MB.", field="file")
    # Any row can be the header at a pinch, so that the message below names what is missing.
    sheet = read_sheet(
        content,
        lambda row: len(set(_columns(row)) - {""}) + any(row) / 100,
        sheet=None,
        encoding=None,
    )
    columns = _columns(sheet.headings)
    if lacking := [name for name in (*needed, "meets") if name not in columns]:
        raise BadInput(
            f"The table has no column headed {listed(lacking, between=' or ')}.",
            field="file",
            mend=f"Give each answer a row with {', '.join(needed)}, judge and meets (yes or no).",
        )
    if twice := [name for name in columns if name and columns.count(name) > 1]:
        raise BadInput(
            f"Several columns could hold the {twice[0]}.", field="file", mend="Keep one of them."
        )
    rows = []
    for line, cells in zip(sheet.lines, sheet.rows, strict=True):
        by_column = dict.fromkeys(_HEADINGS.values(), "") | dict(zip(columns, cells, strict=True))
        row = JudgementRow(line, by_column, None)
        rows.append(row._replace(meets=_meets(row)))
    if all(row.meets is None for row in rows):
        raise BadInput(
            "The table holds no answer.", field="file", mend="Write yes or no under meets."
        )
    return rows


def by_judge[Key: Hashable](
    answers: Iterable[tuple[Key, JudgementRow]], default_judge: str = UNNAMED
) -> dict[tuple[Key, str], bool]:
    """One answer for each hit and judge."""
    found: dict[tuple[Key, str], bool] = {}
    for hit, row in answers:
        if row.meets is None:
            continue
        judge = (row.name("judge") if row.cells["judge"] else default_judge).casefold()
        # Rows that name nobody may be one person's repeats, or several people's votes.
        if (hit, judge) in found and (found[hit, judge] != row.meets or not row.cells["judge"]):
            raise row.error(
                f"the judge {quoted(judge)} answers for a hit again",
                "Keep one answer for each hit and judge, and name the judge in every row.",
            )
        found[hit, judge] = row.meets
    return found


def _columns(headings: Row) -> list[str]:
    return [_HEADINGS.get(squashed(heading), "") for heading in headings]


def _meets(row: JudgementRow) -> bool | None:
    cell = row.cells["meets"]
    if is_gap(cell):
        return None
    if cell.lower() in _ANSWERS:
        return _ANSWERS[cell.lower()]
    if (answer := read_answer(cell)) and answer[0] in (0, 1):
        return bool(answer[0])
    raise row.error(f"{quoted(cell)} is no answer", "Write yes or no, 1 or 0, or leave it empty.")
