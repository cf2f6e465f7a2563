"""One answer, and the scale that it was given on."""

import re
from typing import NamedTuple

from texsense.errors import BadInput
from texsense.ratings.attributes import HIGHEST, LOWEST

_END = r"(-?\d{1,9}(?:\.\d+)?)"


class Scale(NamedTuple):
    low: float = LOWEST
    high: float = HIGHEST
    reversed: bool = False

    def __str__(self) -> str:
        return f"{self.low:g}-{self.high:g}"

    def holds(self, raw: float) -> bool:
        return self.low <= raw <= self.high

    def value_of(self, raw: float) -> float:
        """The answer on the 1-9 scale, in the attribute's direction."""
        steps = self.high - raw if self.reversed else raw - self.low
        return LOWEST + steps * (HIGHEST - LOWEST) / (self.high - self.low)


def parse_scale(text: str) -> Scale:
    ends = re.fullmatch(rf"{_END}\s*(?:[-\u2013:]|\.\.|to)\s*\+?{_END}", text.strip())
    if not ends or float(ends[1]) >= float(ends[2]):
        raise BadInput(
            f"{text[:40]!r} is not a scale.",
            field="scale",
            mend="Give its lowest and highest answers, such as 0-8 or -3..3. "
            "To flip an attribute, use --reverse KEY.",
        )
    return Scale(float(ends[1]), float(ends[2]))


class Question(NamedTuple):
    """What one rater was asked. A published mean has no rater."""

    group: str
    rater: str | None
    texture_id: int
    attribute: str


class Answer(NamedTuple):
    raw: float
    scale: Scale
    votes: int
    line: int

    @property
    def value(self) -> float:
        return self.scale.value_of(self.raw)


# A question has several answers where the rater was asked it again.
Answers = dict[Question, list[Answer]]
