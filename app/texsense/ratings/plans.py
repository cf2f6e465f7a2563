"""What an import would add and replace."""

from collections import defaultdict, deque
from collections.abc import Iterator
from dataclasses import dataclass, field
from itertools import count
from typing import NamedTuple

from texsense.errors import Conflict
from texsense.ratings.answers import Answer, Answers, Question
from texsense.ratings.copies import assign_studies, note_on_second_votes
from texsense.ratings.stored import StoredAnswer, StoredAnswers, is_same_number
from texsense.ratings.wording import SHOWN, counted, listed, quoted


class Write(NamedTuple):
    study: str
    question: Question
    repeat: int
    answer: Answer
    replaces: StoredAnswer | None


@dataclass
class Plan:
    studies: dict[str, Answers] = field(default_factory=dict)
    added: list[Write] = field(default_factory=list)
    replaced: list[Write] = field(default_factory=list)
    unchanged: int = 0
    notes: list[str] = field(default_factory=list)


def make_plan(
    parts: dict[str, Answers], stored: dict[str, StoredAnswers], *, finds_copies: bool
) -> Plan:
    """`parts` holds the file's answers by the study that each is meant for."""
    plan = Plan()
    # Studies that the file itself tells apart are not copies of each other.
    elsewhere = {study: earlier for study, earlier in stored.items() if study not in parts}
    for name, answers in parts.items():
        assigned, notes = {name: answers}, list[str]()
        if finds_copies and stored:
            own = {name: stored[name]} if name in stored else {}
            assigned, notes = assign_studies(answers, elsewhere | own, name)
            elsewhere = {s: earlier for s, earlier in elsewhere.items() if s not in assigned}
        plan.notes += notes
        plan.studies |= assigned
    for study, answers in plan.studies.items():
        _compare(plan, study, answers, stored.get(study, {}))
    if plan.added and stored:
        added = {write.question: [write.answer] for write in plan.added}
        plan.notes += note_on_second_votes(added, stored)
    return plan


def refusal_to_replace(replaced: list[Write]) -> Conflict:
    changes = [
        f"line {write.answer.line}, {write.question.attribute} was {_shown(write.replaces)} "
        f"and is now {_shown(write.answer)}"
        for write in sorted(replaced, key=lambda write: write.answer.line)[:SHOWN]
        if write.replaces
    ]
    return Conflict(
        f"The file changes {counted(len(replaced), 'answer')} of the study "
        f"{listed(sorted({quoted(write.study) for write in replaced}))}: {'; '.join(changes)}"
        f"{'; and others' if len(replaced) > SHOWN else ''}.",
        field="replace",
        mend="Use --replace to keep the file's answers, "
        "or --study NAME with a new name if these raters are other people.",
    )


def _compare(plan: Plan, study: str, answers: Answers, earlier: StoredAnswers) -> None:
    differing, rescaled, same_value = [], set(), []
    for question, new in answers.items():
        for repeat, answer, old in _paired(new, earlier.get(question)):
            write = Write(study, question, repeat, answer, old)
            if old is None:
                plan.added.append(write)
            elif not is_same_number(old.value, answer.value) or old.votes != answer.votes:
                differing.append(write)
                if old.scale != answer.scale:
                    rescaled.add(question.attribute)
            elif old.scale != answer.scale:
                same_value.append(write)
            else:
                plan.unchanged += 1
    # Reversing leaves a 5 at 5, yet its record should change with the rest of its attribute.
    restated = [write for write in same_value if write.question.attribute in rescaled]
    plan.replaced += differing + restated
    plan.unchanged += len(same_value) - len(restated)
    if differing and (left := sum(question not in answers for question in earlier)):
        plan.notes.append(
            f"These raters' stored answers to {counted(left, 'question')} are not in the file, "
            "and stay. To drop them, undo the import that brought them."
        )


def _paired(
    new: list[Answer], old: list[StoredAnswer] | None
) -> Iterator[tuple[int, Answer, StoredAnswer | None]]:
    """Pairs equal repeats first, so that sorting a file's rows changes nothing."""
    if not old:
        yield from ((repeat, answer, None) for repeat, answer in enumerate(new, 1))
        return
    if len(new) == len(old) == 1:
        yield old[0].repeat, new[0], old[0]
        return
    by_value: dict[tuple[float, int], deque[StoredAnswer]] = defaultdict(deque)
    for stored in old:
        by_value[round(stored.value, 9), stored.votes].append(stored)
    unpaired = []
    for answer in new:
        if equal := by_value[round(answer.value, 9), answer.votes]:
            stored = equal.popleft()
            yield stored.repeat, answer, stored
        else:
            unpaired.append(answer)
    left = deque(sorted((s for equal in by_value.values() for s in equal), key=lambda s: s.repeat))
    taken = {stored.repeat for stored in old}
    free = (repeat for repeat in count(1) if repeat not in taken)
    for answer in unpaired:
        partner = left.popleft() if left else None
        yield partner.repeat if partner else next(free), answer, partner


def _shown(answer: Answer | StoredAnswer) -> str:
    details = [f"on {answer.scale}"] if answer.scale[:2] != (1, 9) else []
    details += ["reversed"] if answer.scale.reversed else []
    details += [f"from {answer.votes} raters"] if answer.votes > 1 else []
    return " ".join([f"{answer.raw:.12g}", *details])
