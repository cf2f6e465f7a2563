from collections.abc import Sequence

import numpy as np

from texsense.ratings.statistics.records import Correlation, Difference


def correct_by_holm(tests: Sequence[Difference | Correlation]) -> None:
    """Fills in `p_holm`. The tests that have a p-value form one family."""
    done = sorted(((t.p, t) for t in tests if t.p is not None), key=lambda pair: pair[0])
    stepped = np.array([p for p, _ in done]) * np.arange(len(done), 0, -1)
    for (_, test), p in zip(done, np.maximum.accumulate(stepped).clip(max=1), strict=True):
        test.p_holm = float(p)
