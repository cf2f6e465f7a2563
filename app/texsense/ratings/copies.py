"""Recognises a file as a copy of earlier ones, so that nobody gets a second vote."""

from collections import Counter, defaultdict
from dataclasses import dataclass
from enum import IntEnum

from texsense.errors import Conflict
from texsense.ratings.answers import Answers
from texsense.ratings.counterparts import EVIDENCE, Rater, are_alike, find_counterparts
from texsense.ratings.stored import StoredAnswers
from texsense.ratings.wording import listed, quoted

# Above what two people share: at most 60% of 1,500 answers, among 40 raters on six points.
SAME_ANSWERS = 0.65


class _Claim(IntEnum):
    """Why a study's raters would be a file's, from the weakest reason up."""

    NONE = 0
    DOUBTFUL = 1
    SAME_QUESTIONS = 2
    SAME_NAME = 3
    SAME_ANSWERS = 4
    NOTHING_NEW = 5


@dataclass
class _Likeness:
    """How a file compares with one study, over the raters that both have."""

    study: str
    raters: set[Rater]
    in_file: int
    in_study: int
    shared: int
    same: int
    # The file holds all of the study, or the study all of the file.
    is_whole: bool

    def claim(self, name: str, replace: bool) -> _Claim:
        agreement, overlap = self.same / self.shared, self.shared / min(self.in_file, self.in_study)
        if (self.is_whole and agreement == 1) or (
            self.same >= EVIDENCE and agreement >= SAME_ANSWERS
        ):
            is_repeat = self.same == self.in_file and not replace
            return _Claim.NOTHING_NEW if is_repeat else _Claim.SAME_ANSWERS
        if self.study == name:
            return _Claim.SAME_NAME
        # With changed answers, nothing joins the study until --replace confirms it.
        if overlap > 0.5 and (replace or 0.5 <= agreement < 1):
            return _Claim.SAME_QUESTIONS
        return _Claim.DOUBTFUL if min(overlap, agreement) >= 0.5 else _Claim.NONE


def assign_studies(
    answers: Answers, stored: dict[str, StoredAnswers], name: str, *, replace: bool
) -> tuple[dict[str, Answers], list[str]]:
    """The answers by the study that they belong to, with `name` as the default, and notes."""
    asked: Counter[Rater] = Counter(question[:2] for question in answers)
    alike = [
        found for study in sorted(stored) if (found := _compare(answers, asked, study, stored))
    ]
    claims: dict[Rater, dict[str, _Claim]] = defaultdict(dict)
    settled: set[Rater] = set()
    for likeness in sorted(alike, key=lambda found: found.claim(name, replace), reverse=True):
        claim = likeness.claim(name, replace)
        if claim >= _Claim.SAME_NAME:
            settled |= likeness.raters
        elif not claim or likeness.raters & settled:  # another lab's, if its P1 is not this P1
            continue
        for rater in likeness.raters:
            claims[rater][likeness.study] = claim
    homes = {rater: _strongest(by_study, name) for rater, by_study in claims.items()}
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
        closest = max(alike, key=lambda likeness: likeness.same)
        notes.append(
            f"The study {quoted(closest.study)} has the same rater ids, but only "
            f"{closest.same:,} of the file's answers, so these are other people. "
            f"If not, undo this import and use --study {quoted(closest.study)} --replace."
        )
    return assigned, notes


def note_on_second_votes(added: Answers, stored: dict[str, StoredAnswers]) -> list[str]:
    """For answers that were filed again under another --study."""
    return [
        f"The same answers also stand in the study {quoted(study)}, and 'all' counts both. "
        "Undo one import if they are the same people's."
        for study, earlier in stored.items()
        if all(q in earlier and are_alike(new, earlier[q]) for q, new in added.items())
    ]


def _strongest(claims: dict[str, _Claim], name: str) -> str:
    best = max(claims.values())
    studies = [study for study, claim in claims.items() if claim is best]
    if name in studies:
        return name
    if best is _Claim.DOUBTFUL or (len(studies) > 1 and best is not _Claim.NOTHING_NEW):
        raise Conflict(
            f"The file shares rater ids and questions with {listed([quoted(s) for s in studies])}, "
            "and its answers don't settle who is who.",
            field="study",
            mend=f"Name the study of the same people, as in --study {quoted(studies[0])}, "
            "or use --study NAME with a new name for other people.",
        )
    return studies[0]


def _compare(
    answers: Answers, asked: Counter[Rater], study: str, stored: dict[str, StoredAnswers]
) -> _Likeness | None:
    earlier = stored[study]
    if not (pairs := find_counterparts(answers, earlier)):
        return None
    raters, stored_raters = {new[:2] for new in pairs}, {old[:2] for old in pairs.values()}
    return _Likeness(
        study,
        raters,
        in_file=sum(asked[rater] for rater in raters),
        in_study=sum(question[:2] in stored_raters for question in earlier),
        shared=len(pairs),
        same=sum(are_alike(answers[new], earlier[old]) for new, old in pairs.items()),
        is_whole=len(pairs) in (len(answers), len(earlier)),
    )
