"""Scores hits that were both found and judged elsewhere, from a table of them."""

import uuid
from collections import defaultdict
from collections.abc import Sequence

from texsense.errors import TooLarge
from texsense.evaluation.retrieval import people
from texsense.evaluation.retrieval.judgement_rows import by_judge, read_rows
from texsense.evaluation.retrieval.options import MAX_K
from texsense.evaluation.retrieval.outcome import Evaluation, Record
from texsense.evaluation.retrieval.stored import get_record, save_evaluation
from texsense.ratings.attributes import key_for
from texsense.runtime.library import Library

_LIMITS = {"methods": 50, "attributes": 50, "queries": 2000}
_PROTOCOL = (
    "The hits and the judgements come from a table, and the majority decides. A hit with no "
    "answer, or with a tie, is missing and counts neither way."
)


def score_table(library: Library, content: bytes, ks: Sequence[int]) -> Evaluation:
    """A row has a method, an attribute, a rank and an answer, and maybe a query and a judge."""
    rows = read_rows(content, ("method", "attribute", "rank"))
    methods: dict[str, str] = {}
    attributes: dict[str, str] = {}
    hits = []
    for row in rows:
        method, attribute = row.name("method"), row.name("attribute")
        methods.setdefault(key_for(method), method)
        attributes.setdefault(key_for(attribute), attribute)
        query = (key_for(attribute), row.cells["query"].casefold())
        hits.append((key_for(method), query, row.whole_number("rank", MAX_K)))
    queries = list(dict.fromkeys(query for _, query, _ in hits))
    for (noun, limit), found in zip(_LIMITS.items(), (methods, attributes, queries), strict=True):
        if len(found) > limit:
            raise TooLarge(f"The table is over the limit of {limit:,} {noun}.", field="file")
    answers = defaultdict(list)
    for (hit, _), meets in by_judge(zip(hits, rows, strict=True)).items():
        answers[hit].append(meets)
    ranks = range(1, max(ks) + 1)
    grid = {
        key: [[answers.get((key, query, rank), []) for rank in ranks] for query in queries]
        for key in methods
    }
    verdicts = {key: [list(map(people.majority, row)) for row in grid[key]] for key in grid}
    results = people.score_verdicts(verdicts, [key for key, _ in queries], {}, ks, seed=0)
    for key, result in results.items():
        result.name = methods[key]
    evaluation = Evaluation(
        group="table",
        group_name="Table",
        queries=len(queries),
        attributes=attributes,
        methods=results,
        judged_by="table",
        k=ks,
        protocol=_PROTOCOL,
        judging=people.summarize([hit for key in grid for row in grid[key] for hit in row]),
    )
    record = Record(evaluation=evaluation)
    saved = save_evaluation(library, uuid.uuid4().hex, "A table of judged hits", record)
    return get_record(library, saved).evaluation
