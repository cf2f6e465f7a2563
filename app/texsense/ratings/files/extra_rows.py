"""Rows among the answers that no rater gave."""

from collections import defaultdict

from texsense.ratings.files.headings import Role, role_of, squashed
from texsense.ratings.files.images import ImageMatcher
from texsense.ratings.files.sheets import Row, Sheet
from texsense.ratings.wording import listed

_SUMMARIES = frozenset({"total", "totals", "grand total", "mean", "average", "median"})


def drop_extra_rows(sheet: Sheet, matcher: ImageMatcher) -> None:
    places = defaultdict(list)
    for place, heading in enumerate(sheet.headings):
        found = role_of(heading)
        places[found[0] if found else squashed(heading)].append(place)
    channels = places["distributionchannel"] + places["responsetype"]
    labels = places[Role.RATER] + places[Role.IMAGE]

    def reason_to_drop(row: Row) -> str | None:
        if any(row[place].lower() in ("preview", "survey preview") for place in channels):
            return "Survey previews"
        for place in labels:
            # A texture may really be called "mean".
            if row[place].lower().rstrip(":") in _SUMMARIES and not matcher.knows(row[place]):
                return "Totals and averages"
        return None

    dropped = defaultdict(list)
    rows: list[Row] = []
    lines = []
    for line, row in zip(sheet.lines, sheet.rows, strict=True):
        if reason := reason_to_drop(row):
            dropped[reason].append(line)
        elif rows or not any(cell.startswith('{"ImportId"') for cell in row):  # Qualtrics
            rows.append(row)
            lines.append(line)
    sheet.rows, sheet.lines = rows, lines
    sheet.notes += [f"{why} were skipped: line {listed(at)}." for why, at in dropped.items()]
