"""Finds a file's questions among a study's, also where a rater's id or group was rewritten."""

from collections import Counter, defaultdict
from collections.abc import Iterable

from texsense.ratings.answers import Answer, Answers, Question
from texsense.ratings.stored import StoredAnswer, StoredAnswers, is_same_number, plain_id

Rater = tuple[str, str | None]  # group and id
Counterparts = dict[Question, Question]  # from the file's to the study's

# So many equal answers are no accident.
EVIDENCE = 8
_SAME_IN_ANOTHER_GROUP = 0.9


def find_counterparts(answers: Answers, earlier: StoredAnswers) -> Counterparts:
    found = {question: question for question in answers if question in earlier}
    if len(found) in (len(answers), len(earlier)):
        return found
    new, old = _by_rater(answers), _by_rater(earlier)
    gone = [rater for rater in old if rater not in new]
    by_id = {(group, plain_id(name)): (group, name) for group, name in gone}
    by_answers = {_fingerprint(old[rater], earlier): rater for rater in gone}
    by_answers.pop(None, None)
    groups = sorted({group for group, _ in gone})
    regrouped: dict[str, Counterparts] = defaultdict(dict)
    asked = Counter[str]()

    def as_if(rater: Rater, questions: list[Question]) -> Counterparts:
        return {q: twin for q in questions if (twin := Question(*rater, *q[2:])) in earlier}

    for (group, name), questions in new.items():
        if (group, name) in old:
            continue
        same = by_id.get((group, plain_id(name)))
        if same := same or by_answers.get(_fingerprint(questions, answers)):
            found |= as_if(same, questions)
            continue
        for other in groups:
            if namesake := by_id.get((other, plain_id(name))):
                regrouped[other] |= as_if(namesake, questions)
                asked[other] += len(questions)
    # Groups often number their raters from 1 each, so there the answers must vouch for an id.
    for other, pairs in regrouped.items():
        alike = sum(are_alike(answers[q], earlier[twin]) for q, twin in pairs.items())
        if alike >= _SAME_IN_ANOTHER_GROUP * len(pairs) and 2 * alike > asked[other]:
            found |= pairs
    return found


def are_alike(new: list[Answer], old: list[StoredAnswer]) -> bool:
    """As typed, for a file read on another scale, or as scaled, for one saved on another."""
    if len(new) > 1 or len(old) > 1:
        fewer = min(len(new), len(old))
        typed = Counter(a.raw for a in new) & Counter(a.raw for a in old)
        scaled = Counter(a.value for a in new) & Counter(a.value for a in old)
        return fewer in (typed.total(), scaled.total())
    return is_same_number(new[0].raw, old[0].raw) or is_same_number(new[0].value, old[0].value)


def _by_rater(questions: Iterable[Question]) -> dict[Rater, list[Question]]:
    by_rater: dict[Rater, list[Question]] = defaultdict(list)
    for question in questions:
        by_rater[question[:2]].append(question)
    return by_rater


def _fingerprint(questions: list[Question], answers: Answers | StoredAnswers) -> object:
    """None for answers so few or so uniform that two people could give them."""
    given = [(*question[2:], answer.raw) for question in questions for answer in answers[question]]
    return frozenset(given) if len(given) >= EVIDENCE and len({g[-1] for g in given}) > 2 else None
