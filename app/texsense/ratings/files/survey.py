"""Survey exports, where a row is a respondent and a heading is like "oak.jpg - Contrast"."""

import re
from dataclasses import dataclass

from texsense.ratings.files.cells import read_answer
from texsense.ratings.files.headings import Role, role_of
from texsense.ratings.files.images import EXTENSION, ImageMatcher
from texsense.ratings.files.sheets import Row
from texsense.ratings.files.vocabulary import Vocabulary

_BREAK = re.compile(r"\s[-\u2013\u2014|\[]\s?|:\s|(?<=\.[a-z]{3})_", re.IGNORECASE)
_MOST_BREAKS = 8


@dataclass(frozen=True)
class SurveyHeadings:
    vocabulary: Vocabulary
    images: ImageMatcher

    def split(self, heading: str) -> tuple[str, str] | None:
        """The image and the attribute, in either order, with or without the question's text."""
        heading = heading.removesuffix("]")
        breaks = list(_BREAK.finditer(heading))[-_MOST_BREAKS:]
        if not breaks:
            return None
        starts = [0, *(found.end() for found in breaks)]
        ends = [*(found.start() for found in breaks), len(heading)]
        parts = [heading[start:end].strip() for start, end in zip(starts, ends, strict=True)]
        known = [i for i, part in enumerate(parts) if self.vocabulary.known_attribute(part)]
        named = known[-1] if known else len(parts) - 1
        # A file's name may hold a dash too, so longer runs of parts come first.
        runs = [
            heading[starts[first] : ends[first + extra]].strip()
            for extra in reversed(range(len(parts)))
            for first in range(len(parts) - extra)
            if not first <= named <= first + extra
        ]
        images = [run for run in runs if self.images.knows(run)]
        images = images or [run for run in reversed(runs) if EXTENSION.search(run)]
        images = images or (runs if known else [])
        return (images[0], parts[named]) if images else None

    def is_certain(self, pair: tuple[str, str]) -> bool:
        image, name = pair
        is_image = self.images.knows(image) or EXTENSION.search(image)
        return bool(is_image and self.vocabulary.known_attribute(name))

    def header_score(self, row: Row) -> float:
        """How many cells read as headings, in a row that says where the images are."""
        cells = set(row) - {""}
        roles = [found[0] for cell in cells if (found := role_of(cell))]
        asked = sum(
            self.is_certain(pair) or not read_answer(cell)
            for cell in cells
            if (pair := self.split(cell))
        )
        if len(cells) < 2 or not (asked or Role.IMAGE in roles):
            return 0
        return len(roles) + asked + sum(bool(self.vocabulary.known_attribute(c)) for c in cells)
