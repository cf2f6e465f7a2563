"""What an import would add, replace and withdraw."""

from collections import defaultdict, deque
from collections.abc import Container, Iterator
from dataclasses import dataclass, field
from itertools import count
from typing import NamedTuple

from texsense.errors import Conflict
from texsense.ratings.answers import Answer, Answers, Question
from texsense.ratings.copies import assign_studies, note_on_second_votes
from texsense.ratings.options import ImportOptions
from texsense.ratings.stored import StoredAnswer, StoredAnswers, is_same_number
from texsense.ratings.versions import superseded
from texsense.ratings.wording import SHOWN, counted, listed, quoted


class Write(NamedTuple):
    study: str
    question: Question
    repeat: int
    answer: Answer
    replaces: StoredAnswer | None


class Withdrawal(NamedTuple):
    study: str
    question: Question
    rating_id: int


@dataclass
class Plan:
    studies: dict[str, Answers] = field(default_factory=dict)
    added: list[Write] = field(default_factory=list)
    replaced: list[Write] = field(default_factory=list)
    withdrawn: list[Withdrawal] = field(default_factory=list)
    # A file that changes a study takes over the answers that it repeats, so that the next version
    # is compared with all of it, and undoing the one before leaves it whole.
    taken_over: list[Write] = field(default_factory=list)
    unchanged: int = 0
    notes: list[str] = field(default_factory=list)

    @property
    def changes(self) -> int:
        return len(self.added) + len(self.replaced) + len(self.withdrawn)


def make_plan(
    parts: dict[str, Answers],
    stored: dict[str, StoredAnswers],
    options: ImportOptions,
    *,
    namesakes: set[int],
    is_export: bool,
    excluded: Container[tuple[object, ...]],
) -> Plan:
    """`parts` holds the file's answers by the study that each is meant for.

    `excluded` holds the study, group and id of each excluded rater.
    """
    plan = Plan()
    # Studies that the file itself tells apart are not copies of each other.
    elsewhere = {study: earlier for study, earlier in stored.items() if study not in parts}
    for name, answers in parts.items():
        assigned, notes = {name: answers}, list[str]()
        if stored and not options.study:
            own = {name: stored[name]} if name in stored else {}
            assigned, notes = assign_studies(
                answers, elsewhere | own, name, replace=options.replace
            )
            elsewhere = {s: earlier for s, earlier in elsewhere.items() if s not in assigned}
        plan.notes += notes
        plan.studies |= assigned
    for study, answers in plan.studies.items():
        earlier = stored.get(study, {})
        outdated = list(superseded(answers, earlier, namesakes))
        if is_export and answers.keys() <= earlier.keys():  # it may be of one group alone
            groups = {question.group for question in answers}
            outdated = [(question, old) for question, old in outdated if question.group in groups]
        if is_export:  # which leaves excluded raters out
            outdated = [(q, old) for q, old in outdated if (study, *q[:2]) not in excluded]
        _compare(plan, study, answers, earlier, outdated)
    if plan.added and options.study and elsewhere:
        added = {write.question: [write.answer] for write in plan.added}
        plan.notes += note_on_second_votes(added, elsewhere)
    return plan


def refusal_to_replace(plan: Plan) -> Conflict:
    changes = [
        f"line {write.answer.line}, {write.question.attribute} was {_shown(write.replaces)} "
        f"and is now {_shown(write.answer)}"
        for write in sorted(plan.replaced, key=lambda write: write.answer.line)[:SHOWN]
        if write.replaces
    ]
    raters = dict.fromkeys(
        f"{quoted(question.rater) if question.rater else 'the means'} in {question.group}"
        for _, question, _ in plan.withdrawn
    )
    studies = {write.study for write in plan.replaced} | {gone.study for gone in plan.withdrawn}
    causes = [f"The file differs from the study {listed([quoted(s) for s in sorted(studies)])}."]
    if changes:
        causes.append(
            f"It changes {counted(len(plan.replaced), 'answer')}: {'; '.join(changes)}"
            f"{'; and others' if len(plan.replaced) > SHOWN else ''}."
        )
    if raters:
        causes.append(
            f"It lacks {counted(len(plan.withdrawn), 'answer')} of {listed(raters)}, "
            "which would be withdrawn."
        )
    return Conflict(
        " ".join(causes),
        field="replace",
        mend="Use --replace if the file is the corrected version, "
        "or --study NAME with a new name if these raters are other people.",
    )


def _compare(
    plan: Plan,
    study: str,
    answers: Answers,
    earlier: StoredAnswers,
    outdated: list[tuple[Question, StoredAnswer]],
) -> None:
    changes_before = plan.changes
    withdrawn = {old.id: Withdrawal(study, question, old.id) for question, old in outdated}
    equal, rescaled = [], set()
    for question, new in answers.items():
        for repeat, answer, old in _paired(new, earlier.get(question)):
            write = Write(study, question, repeat, answer, old)
            if old is None:
                plan.added.append(write)
                continue
            withdrawn.pop(old.id, None)
            if is_same_number(old.value, answer.value) and old.votes == answer.votes:
                equal.append((write, old))
            else:
                plan.replaced.append(write)
                if old.scale != answer.scale:
                    rescaled.add(question.attribute)
    plan.withdrawn += withdrawn.values()
    changes_study = plan.changes > changes_before
    for write, old in equal:
        # Reversing leaves a 5 at 5, yet its record should change with the rest of its attribute.
        if old.scale != write.answer.scale and write.question.attribute in rescaled:
            plan.replaced.append(write)
        else:
            plan.unchanged += 1
            if changes_study and old.import_id:
                plan.taken_over.append(write)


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
