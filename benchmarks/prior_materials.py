"""The prior against people's ratings of real materials. Held out: fit or choose nothing on it.

TEXSENSE_TEST_DATA=... python -m benchmarks.prior_materials
"""

import numpy as np
import pandas as pd
from scipy.stats import spearmanr

from benchmarks.prior_check import estimates
from benchmarks.prior_fit import data_folder, load

# Our attribute, the rated one, and whether their scales run the same way.
PAIRS = (
    ("roughness", "surface roughness", -1),
    ("coarseness", "scale of pattern", -1),
    ("structural_complexity", "pattern complexity", 1),
    ("directionality", "striped pattern", 1),
)


def correlations(values, ratings):
    return [sign * spearmanr(values[key], ratings[rated]).statistic for key, rated, sign in PAIRS]


def main():
    ratings = pd.read_csv(data_folder() / "ratings/materials-means.csv")
    values = estimates(load(f"materials/{name}") for name in ratings["image"])
    found = correlations(values, ratings)
    for (key, rated, _), correlation in zip(PAIRS, found, strict=True):
        print(f"{key:24} {rated:20} {correlation:.3f}")
    draws = np.random.default_rng(0).integers(len(ratings), size=(1000, len(ratings)))
    means = [np.mean(correlations(values.iloc[rows], ratings.iloc[rows])) for rows in draws]
    low, high = np.percentile(means, [2.5, 97.5])
    print(f"mean Spearman {np.mean(found):.3f} (95%: {low:.3f} to {high:.3f}), n = {len(ratings)}")


if __name__ == "__main__":
    main()
