"""PAP@K from verdicts, with bootstrap intervals and paired differences."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np
from numpy.typing import NDArray

from texsense.evaluation.retrieval.options import PERCEPTUAL
from texsense.evaluation.retrieval.outcome import Figures, MethodResult, Spread, method_name
from texsense.evaluation.retrieval.ranking import Floats

RESAMPLES = 2000
_DECIMALS = 12


@dataclass(frozen=True)
class Tally:
    """Counts of hits by query, K and attribute."""

    met: Floats
    judged: Floats
    missing: Sequence[int]

    @classmethod
    def of_verdicts(
        cls, verdicts: Floats, attribute_of_query: Sequence[int], width: int, ks: Sequence[int]
    ) -> Self:
        """One row a query and one column a rank: 1 for met, 0 for not, NaN for unjudged."""
        asked = np.eye(width)[list(attribute_of_query), None]
        met, judged = (
            each.cumsum(1)[:, np.array(ks) - 1] for each in (verdicts == 1, ~np.isnan(verdicts))
        )
        missing = (np.array(ks) - judged).sum(0).tolist()
        return cls(met[..., None] * asked, judged[..., None] * asked, missing)


def score(
    tallies: Mapping[str, Tally],
    parameters: Mapping[str, str],
    attributes: Sequence[str],
    ks: Sequence[int],
    seed: int,
) -> dict[str, MethodResult]:
    """Every method is resampled with the same queries, which pairs the differences."""
    queries = len(next(iter(tallies.values())).met)
    draws = np.random.default_rng(seed).multinomial(queries, [1 / queries] * queries, RESAMPLES)
    weights = np.vstack([np.ones(queries), draws])  # the first row is the sample itself
    shares = {key: _shares(weights, tally) for key, tally in tallies.items()}
    results = {}
    for key, tally in tallies.items():
        own, has_verdicts = shares[key], tally.judged > 0
        judged_queries = has_verdicts.any(2).sum(0)
        behind = None
        if key != PERCEPTUAL and PERCEPTUAL in shares:
            behind = _figures((shares[PERCEPTUAL] - own)[..., -1], judged_queries, ks)
        results[key] = MethodResult(
            **dict(_figures(own[..., -1], judged_queries, ks)),
            name=method_name(key),
            parameters=parameters.get(key, ""),
            missing=dict(zip(ks, tally.missing, strict=True)),
            behind_perceptual=behind,
            attributes={
                attribute: _figures(own[..., column], has_verdicts[..., column].sum(0), ks)
                for column, attribute in enumerate(attributes)
            },
        )
    return results


def spread_of(counts: Sequence[int] | NDArray[np.number]) -> Spread:
    return Spread(least=np.min(counts), median=np.median(counts), most=np.max(counts))


def _shares(weights: Floats, tally: Tally) -> Floats:
    """By resample, K and attribute, with all the attributes together last."""
    met, judged = (
        np.tensordot(weights, np.dstack([each, each.sum(2)]), 1)
        for each in (tally.met, tally.judged)
    )
    return np.asarray(met / np.where(judged > 0, judged, np.nan))


def _figures(shares: Floats, queries: NDArray[np.intp], ks: Sequence[int]) -> Figures:
    figures = Figures(pap=dict.fromkeys(ks), interval=dict.fromkeys(ks))
    for k, column, count in zip(ks, shares.T, queries, strict=True):
        if not np.isnan(column[0]):
            figures.pap[k] = round(float(column[0]), _DECIMALS)
            if count > 1:
                low, high = np.nanpercentile(column[1:], [2.5, 97.5]).round(_DECIMALS).tolist()
                figures.interval[k] = (low, high)
    return figures
