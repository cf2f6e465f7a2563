"""Tells raters' answers from published means where no heading says "rater"."""

from collections.abc import Iterable

from texsense.errors import BadInput
from texsense.ratings.answers import Answers
from texsense.ratings.files.headings import Role, squashed
from texsense.ratings.files.sheets import Sheet

# In a table of means, these describe the image or number the rows.
_VAGUE = ("id", "code", "name", "fullname", "yourname", "initials", "email", "emailaddress")
_RATED = (Role.IMAGE, Role.COLLECTION, Role.ATTRIBUTE, Role.GROUP, Role.STUDY)


def column_of_raters(sheet: Sheet, places: list[int], roles: dict[Role, int]) -> int | None:
    """A vaguely headed column whose values recur, and differ between the rows of one image."""
    naming = [roles[role] for role in _RATED if role in roles]

    def distinct(*columns: int) -> int:
        return len({tuple(row[column] for column in columns) for row in sheet.rows})

    for place in places:
        if (
            squashed(sheet.headings[place]) in _VAGUE
            and distinct(place) < len(sheet.rows)
            and distinct(place, *naming) > distinct(*naming)
        ):
            return place
    return None


def refuse_repeated_means(studies: Iterable[Answers]) -> None:
    for answers in studies:
        for question, rows in answers.items():
            if question.rater is None and len(rows) > 1:
                raise BadInput(
                    f"Lines {rows[0].line} and {rows[1].line} rate the same image, "
                    "but no column names the raters.",
                    field="file",
                    mend="Head the raters' column 'rater'. If the rows are means, "
                    "give each its number of raters in a column 'n'.",
                )
