"""Queries for people to judge, and what their verdicts come to."""

from collections.abc import Iterable, Mapping, Sequence

import numpy as np

from texsense.evaluation.retrieval.outcome import Asked, Judging, MethodResult, Query
from texsense.evaluation.retrieval.scoring import Tally, score, spread_of
from texsense.ratings.attributes import Attribute

# A hit that is judged: its query's number, and its texture's id.
Item = tuple[int, int]


def choose_targets(textures: int, count: int, seed: int) -> list[int]:
    """Rows, none of which comes twice before all have come once."""
    order = np.random.default_rng(seed).permutation(textures)
    return [int(order[number % textures]) for number in range(count)]


def pool_hits(queries: Iterable[Query], seed: int) -> list[Item]:
    """Each hit once, whichever methods found it, in an order that tells nothing."""
    items = sorted({(q.number, hit) for q in queries for row in q.hits.values() for hit in row})
    return [items[place] for place in np.random.default_rng(seed).permutation(len(items))]


def ask(attribute: Attribute, value: float) -> Asked:
    question = (
        f"Someone is looking for a texture whose {attribute.name.lower()} is about {value:.1f}, "
        f"from 1 ({attribute.low}) to 9 ({attribute.high}). Does this one meet that?"
    )
    return Asked(attribute=attribute.key, value=round(float(value), 1), question=question)


def majority(answers: Sequence[bool]) -> float | None:
    """None with no answers, or as many for as against."""
    lead = 2 * sum(answers) - len(answers)
    return float(lead > 0) if lead else None


def summarize(answers: Sequence[Sequence[bool]]) -> Judging:
    """`answers` has an entry for every hit."""
    given = [each for each in answers if each]
    decided = sum(majority(each) is not None for each in given)
    return Judging(
        hits=len(answers),
        decided=decided,
        tied=len(given) - decided,
        judges_per_hit=spread_of([len(each) for each in given]) if given else None,
    )


def score_verdicts(
    verdicts: Mapping[str, Sequence[Sequence[float | None]]],
    attribute_of_query: Sequence[str],
    parameters: Mapping[str, str],
    ks: Sequence[int],
    seed: int,
) -> dict[str, MethodResult]:
    """`verdicts` are by method, query and rank."""
    attributes = list(dict.fromkeys(attribute_of_query))
    columns = [attributes.index(key) for key in attribute_of_query]
    tallies = {
        key: Tally.of_verdicts(np.array(rows, float), columns, len(attributes), ks)
        for key, rows in verdicts.items()
    }
    return score(tallies, parameters, attributes, ks, seed)
