"""Checks that answers lie on their scale."""

from texsense.errors import BadInput
from texsense.ratings.answers import Answers, Scale
from texsense.ratings.wording import listed

_NEAR_SCALES = (Scale(0, 1), Scale(0, 8), Scale(0, 9), Scale(1, 10), Scale(0, 10))
_FAR_SCALES = (Scale(-3, 3), Scale(-4, 4), Scale(-5, 5), Scale(0, 100))
_ENOUGH_TO_REACH_THE_ENDS = 100


def refuse_answers_off_scale(studies: list[Answers]) -> None:
    outside = sorted(
        (answer.line, question.attribute, answer.raw, answer.scale)
        for answers in studies
        for question, repeats in answers.items()
        for answer in repeats
        if not answer.scale.holds(answer.raw)
    )
    if not outside:
        return
    raws = _raw_answers(studies)
    lowest, highest = min(raws), max(raws)
    # One 77 among the answers is a slip, not a sign of a 0-100 scale.
    scales = _NEAR_SCALES + (_FAR_SCALES if 5 * len(outside) > len(raws) else ())
    likely = next((s for s in scales if s.holds(lowest) and s.holds(highest)), None)
    places = [f"line {line}, {attribute} is {raw:.12g}" for line, attribute, raw, _ in outside]
    raise BadInput(
        f"Some answers are outside the scale {outside[0][3]}: {listed(places, between='; ')}.",
        field="scale" if likely else "file",
        mend=f"The answers run from {lowest:g} to {highest:g}. "
        f"If raters chose from {likely.low:g} to {likely.high:g}, use --scale {likely}."
        if likely
        else "Correct them, empty those that stand for no answer, or use --scale LOW-HIGH.",
    )


def note_on_short_scale(studies: list[Answers]) -> list[str]:
    raws = _raw_answers(studies)
    highest = max(raws)
    if len(raws) < _ENOUGH_TO_REACH_THE_ENDS or highest > 7 or highest % 1:
        return []
    return [
        f"No answer is above {highest:g}, and all were taken as points on 1-9. If the scale ended "
        f"there, import the file again with --scale 1-{highest:g} --replace."
    ]


def _raw_answers(studies: list[Answers]) -> list[float]:
    return [answer.raw for answers in studies for repeats in answers.values() for answer in repeats]
