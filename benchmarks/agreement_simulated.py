"""Checks the tests and intervals on simulated raters, where the truth is known.

python -m benchmarks.agreement_simulated [RUNS]
"""

import sys
from collections.abc import Callable

import numpy as np
from numpy.typing import NDArray
from scipy import stats

from texsense.ratings.statistics.concordance import generalized_kendall
from texsense.ratings.statistics.differences import difference
from texsense.ratings.statistics.reliability import intraclass
from texsense.ratings.statistics.votes import Votes

Seen = NDArray[np.bool_]
Design = Callable[[np.random.Generator], Seen]

# Standard deviations, in points.
IMAGE, RATER, INTERACTION, ERROR = 1.4, 0.7, 0.4, 1.2


def full(raters: int, images: int) -> Design:
    return lambda rng: np.ones((raters, images), bool)


def in_sets(rng: np.random.Generator) -> Seen:
    """The paper's design: 15 sets of 20, three sets a rater, five raters a set."""
    dealt = np.concatenate([rng.permutation(15) for _ in range(5)]).reshape(25, 3)
    return np.repeat((dealt[:, :, None] == np.arange(15)).any(1), 20, axis=1)


def scattered(rng: np.random.Generator) -> Seen:
    return rng.random((50, 200)) < 0.12


DESIGNS = {
    "20 raters x 100 images": full(20, 100),
    "5 raters x 20 images": full(5, 20),
    "3 raters x 100 images": full(3, 100),
    "25 raters, 3 of 15 sets": in_sets,
    "50 raters, 12% of 200": scattered,
}


def simulate(
    rng: np.random.Generator, seen: Seen, truth: NDArray[np.float64], *, rounded: bool = True
) -> Votes:
    raters, images = np.nonzero(seen)
    values = 5 + truth[images] + rng.normal(0, RATER, len(seen))[raters]
    values += rng.normal(0, ERROR, len(values))
    return Votes.of(raters, images, values.round().clip(1, 9) if rounded else values)


def one_run(rng: np.random.Generator, design: Design) -> list[bool]:
    seen = design(rng)
    truth = rng.normal(0, IMAGE, seen.shape[1])
    first, second = (
        simulate(rng, design(rng), truth + rng.normal(0, INTERACTION, len(truth))) for _ in "ab"
    )
    _, in_first, in_second = np.intersect1d(
        first.texture_ids, second.texture_ids, return_indices=True
    )
    over_images = stats.ttest_rel(first.image_means[in_first], second.image_means[in_second])
    low, high = intraclass(simulate(rng, seen, truth, rounded=False))["icc_interval"]
    return [
        difference(first, second)["p"] < 0.05,
        over_images.pvalue < 0.05,
        generalized_kendall(simulate(rng, seen, 0 * truth))["generalized_p"] < 0.05,
        low <= IMAGE**2 / (IMAGE**2 + RATER**2 + ERROR**2) <= high,
    ]


def main(runs: int) -> None:
    rng = np.random.default_rng(0)
    print(f"Percent of {runs} runs. The first three should be 5, and the last 95.")
    print("design | groups differ | by a paired t-test | raters agree | ICC interval holds")
    for name, design in DESIGNS.items():
        shares = 100 * np.mean([one_run(rng, design) for _ in range(runs)], axis=0)
        print(name, *(f"{share:.1f}" for share in shares), sep=" | ", flush=True)


if __name__ == "__main__":
    main(int(sys.argv[1]) if len(sys.argv) > 1 else 1000)
