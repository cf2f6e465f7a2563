"""Times Top-20 in one process and thread, on synthetic values, beside NumPy and scikit-learn.

python -m benchmarks.search_speed 10000 1000000

Queries name any attributes with any weights, so no tree can be built ahead. scikit-learn is
therefore timed with its brute-force search, fitted for each query.
"""

import sys
import time
from collections.abc import Callable

import numpy as np
from sklearn.neighbors import NearestNeighbors
from threadpoolctl import threadpool_limits

from texsense.ratings.attributes import new_attribute
from texsense.search.fit import judge_fit
from texsense.search.likeness import FeatureIndex
from texsense.search.map import spread
from texsense.search.nearest import nearest
from texsense.search.projection import project
from texsense.search.space import Space

ATTRIBUTES, MEASURES, K = 12, 48, 20


def report(size: int, name: str, work: Callable[[], object]) -> None:
    """The median processor time, after one run to warm up."""
    seconds = []
    for _ in range(1 + max(5, 1_000_000 // size)):
        started = time.process_time()
        work()
        seconds.append(time.process_time() - started)
    print(f"{size:>9,} rows  {name:42} {1000 * np.median(seconds[1:]):8.2f} ms")


def compare(space: Space, columns: list[int], rng: np.random.Generator) -> None:
    size, everything = len(space.ids), np.ones(len(space.ids), bool)
    targets, weights = np.resize([1.5, 8.5], len(columns)), rng.uniform(0.5, 2, len(columns))
    # The rivals get their values normalized ahead, one attribute a row, which suits them best.
    normalized = np.ascontiguousarray(space.normalized(space.ids).T)
    query = (targets - space.lows[columns]) / space.spans[columns]

    def ours() -> np.ndarray:
        return nearest(space, columns, targets, weights, everything, K)[0]

    def with_numpy() -> np.ndarray:
        squares = weights @ (normalized[columns] - query[:, None]) ** 2
        rows = np.argpartition(squares, K)[:K]
        return rows[squares[rows].argsort()]

    def with_sklearn() -> np.ndarray:
        model = NearestNeighbors(n_neighbors=K, algorithm="brute")
        model.fit(normalized[columns].T * np.sqrt(weights))
        return model.kneighbors([query * np.sqrt(weights)], return_distance=False)[0]

    best = ours()
    assert best.tolist() == with_numpy().tolist() == with_sklearn().tolist()
    for name, work in {
        "Texsense": ours,
        "NumPy": with_numpy,
        "scikit-learn": with_sklearn,
        "naming the costliest": lambda: judge_fit(
            space, columns, targets, weights, everything, best[0]
        ),
    }.items():
        report(size, f"{len(columns)} attributes: {name}", work)


def measure(size: int) -> None:
    rng, ids = np.random.default_rng(0), np.arange(size)
    values = rng.uniform(2.5, 7.5, (size, 1)) + rng.uniform(-1.5, 1.5, (size, ATTRIBUTES))
    attributes = [new_attribute(f"a{n}") for n in range(ATTRIBUTES)]
    space = Space(0, attributes, ids, ids, ids, values, np.zeros(values.shape, np.int32), {})
    for columns in ([0, 4, 9], list(range(ATTRIBUTES))):
        compare(space, columns, rng)
    report(size, "the map's axes, once a change", lambda: project(values, columns, space.spans))
    report(size, "400 places for the map", lambda: spread(space.projection.places, ids, 400))
    index = FeatureIndex(0, 0, ids, ids, rng.standard_normal((size, MEASURES), np.float32))
    report(
        size,
        f"similarity over {MEASURES} measures",
        lambda: index.nearest(index.vectors[0], ids > 0, K, standardize=True),
    )


if __name__ == "__main__":
    with threadpool_limits(1):
        for rows in sys.argv[1:]:
            measure(int(rows))
