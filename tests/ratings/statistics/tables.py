"""Tables of answers, made without a database."""

import numpy as np
import pandas as pd

from texsense.ratings.statistics.agreement import measure_agreement


def panel(seed, raters=6, images=15):
    """One row a rater."""
    rng = np.random.default_rng(seed)
    exact = rng.normal(5, 1.5, images) + rng.normal(0, 0.8, (raters, 1))
    return (exact + rng.normal(0, 1.2, exact.shape)).round().clip(1, 9)


def with_gaps(table, share, seed=0):
    return np.where(np.random.default_rng(seed).random(table.shape) < share, np.nan, table)


def long(table, **columns):
    table = np.asarray(table, float)
    raters, images = np.nonzero(~np.isnan(table))
    values = table[raters, images]
    answers = {"rater": [f"r{n:03}" for n in raters], "texture_id": images + 1}
    fixed = {"study": "s", "group": "art", "attribute": "a", "repeat": 1, "excluded": False}
    return pd.DataFrame(answers | {"raw": values, "value": values} | fixed | columns)


def measured(table, **options):
    return measure_agreement(long(table), **options)["a"]
