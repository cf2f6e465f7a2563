"""Recognises a file as a copy of earlier ones, so that nobody gets a second vote."""

from collections import Counter, defaultdict
from dataclasses import dataclass
from functools import cached_property

from texsense.ratings.answers import Answer, Answers
from texsense.ratings.stored import StoredAnswer, StoredAnswers, is_same_number
from texsense.ratings.wording import listed, quoted

Rater = tuple[str, str | None]  # group and id

SHARED_QUESTIONS = 0.5
# Above what two people share: at most 60% of 1,500 answers, among 40 raters on six points.
SAME_ANSWERS = 0.65


@dataclass
class _Likeness:
    """How a file compares with one study, over the raters that both have."""

    study: str
    raters: set[Rater]
    comparable: int
    shared: int
    same: int

    @cached_property
    def agreement(self) -> float:
        return self.same / self.shared

    @property
    def asks_the_same(self) -> bool:
        return self.shared >= SHARED_QUESTIONS * self.comparable


def assign_studies(
    answers: Answers, stored: dict[str, StoredAnswers], name: str
) -> tuple[dict[str, Answers], list[str]]:
    """The answers by the study that they belong to, with `name` as the default, and notes."""
    asked: Counter[Rater] = Counter(question[:2] for question in answers)
    alike = [
        likeness
        for study, earlier in stored.items()
        if (likeness := _compare(answers, asked, study, earlier)) and likeness.asks_the_same
    ]
    alike.sort(key=lambda found: (found.agreement, found.study == name), reverse=True)
    homes: dict[Rater, str] = {}
    for likeness in alike:
        if likeness.agreement >= SAME_ANSWERS:
            homes = dict.fromkeys(likeness.raters, likeness.study) | homes
    originals = sorted(set(homes.values()))
    home_of_newcomers = originals[0] if len(originals) == 1 else name
    assigned: dict[str, Answers] = defaultdict(dict)
    for question, repeats in answers.items():
        assigned[homes.get(question[:2], home_of_newcomers)][question] = repeats

    notes = []
    if others := [quoted(study) for study in originals if study != name]:
        notes.append(
            f"The file repeats raters and answers of {listed(others)}, so they are the same "
            "people. If they are not, use --study NAME."
        )
    elif not originals and alike and name not in stored:
        notes.append(
            f"The study {quoted(alike[0].study)} has the same rater ids, but only "
            f"{alike[0].agreement:.0%} of the answers are the same, so these are other people. "
            f"If not, undo this import and use --study {quoted(alike[0].study)} --replace."
        )
    return assigned, notes


def note_on_second_votes(added: Answers, stored: dict[str, StoredAnswers]) -> list[str]:
    """For answers that were filed again under another --group or --study."""
    regardless_of_group = {question[1:]: repeats for question, repeats in added.items()}
    twins: Counter[tuple[str, str]] = Counter(
        (study, question.group)
        for study, earlier in stored.items()
        for question, old in earlier.items()
        if (new := regardless_of_group.get(question[1:])) and _are_alike(new, old)
    )
    return [
        f"The same answers also stand in the study {quoted(study)}, group {group}, and 'all' "
        "counts both. Undo one import if they are the same people's."
        for (study, group), count in twins.items()
        if count == len(regardless_of_group)
    ]


def _compare(
    answers: Answers, asked: Counter[Rater], study: str, earlier: StoredAnswers
) -> _Likeness | None:
    raters, shared, same = set(), 0, 0
    for question in min(answers.keys(), earlier.keys(), key=len):
        if (new := answers.get(question)) and (old := earlier.get(question)):
            raters.add(question[:2])
            shared += 1
            same += _are_alike(new, old)
    if not shared:
        return None
    in_study = sum(question[:2] in raters for question in earlier)
    return _Likeness(study, raters, min(in_study, sum(asked[r] for r in raters)), shared, same)


def _are_alike(new: list[Answer], old: list[StoredAnswer]) -> bool:
    """As typed, for a file read on another scale, or as scaled, for one saved on another."""
    if len(new) > 1 or len(old) > 1:
        fewer = min(len(new), len(old))
        typed = Counter(a.raw for a in new) & Counter(a.raw for a in old)
        scaled = Counter(a.value for a in new) & Counter(a.value for a in old)
        return fewer in (typed.total(), scaled.total())
    return is_same_number(new[0].raw, old[0].raw) or is_same_number(new[0].value, old[0].value)
