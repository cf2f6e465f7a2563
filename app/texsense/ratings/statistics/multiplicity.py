"""Holm's correction, which holds the chance of any false finding in a family of tests."""

from collections.abc import Sequence

import numpy as np

from texsense.ratings.statistics.records import Correlation, Difference


def holm(p_values: Sequence[float]) -> list[float]:
    order = np.argsort(p_values)
    stepped = np.sort(p_values) * np.arange(len(order), 0, -1)
    return list(map(float, np.maximum.accumulate(stepped).clip(max=1)[order.argsort()]))


def correct_by_holm(tests: Sequence[Difference | Correlation]) -> None:
    """Fills in `p_holm`. The tests that have a p-value form one family."""
    done = [test for test in tests if test.p is not None]
    for test, p in zip(done, holm([test.p or 0 for test in done]), strict=True):
        test.p_holm = p
