"""Which stored answers a file withdraws by being a new version of the file that brought them."""

from collections import Counter
from collections.abc import Iterator

from texsense.ratings.answers import Answers, Question
from texsense.ratings.counterparts import find_counterparts
from texsense.ratings.stored import StoredAnswer, StoredAnswers


def superseded(
    answers: Answers, earlier: StoredAnswers, namesakes: set[int]
) -> Iterator[tuple[Question, StoredAnswer]]:
    """These go unless the file has an answer for them. `namesakes` had the file's name."""
    short = {q: old for q, old in earlier.items() if len(answers.get(q, ())) < len(old)}
    if not short:
        return
    pairs = find_counterparts(answers, earlier)
    held, moved = set(pairs.values()), {old for new, old in pairs.items() if old != new}
    sizes = Counter(answer.import_id for repeats in earlier.values() for answer in repeats)
    overlaps = Counter(answer.import_id for question in held for answer in earlier[question])
    # Under another name, less than half of a file is an excerpt or a list of corrections.
    versions = {i for i, overlap in overlaps.items() if i in namesakes or 2 * overlap >= sizes[i]}
    for question, repeats in short.items():
        for answer in repeats:
            if answer.import_id and (answer.import_id in versions or question in moved):
                yield question, answer
