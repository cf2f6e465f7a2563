"""The column of a table that marks raters as excluded."""

from texsense.errors import BadInput
from texsense.ratings.files.cells import read_flag
from texsense.ratings.wording import quoted

_WAY_OUT = "To let every row count, use --ignore excluded."


class ExclusionMarks:
    def __init__(self) -> None:
        self.reason_by_line: dict[int, str] = {}
        self._is_excluded: dict[tuple[str, str, str], bool] = {}

    def read(self, line: int, rater: tuple[str, str, str], cell: str, reason: str) -> None:
        """`rater` is a study, a group and an id."""
        if (excluded := read_flag(cell)) is None:
            raise BadInput(
                f"{quoted(cell)} does not say whether the rater is excluded.",
                mend=f"Write yes or no. {_WAY_OUT}",
            )
        if self._is_excluded.setdefault(rater, excluded) != excluded:
            raise BadInput(
                f"Only some rows of {quoted(rater[-1])} are marked as excluded.",
                mend=f"Mark all of a rater's rows, or remove the single ones. {_WAY_OUT}",
            )
        if excluded:
            self.reason_by_line[line] = reason
