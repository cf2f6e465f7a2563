"""Learned estimates against people's ratings of materials, beside plain ridge regression.

python -m benchmarks.estimates_materials [--measures]
"""

import csv
import os
import sys
import tempfile
from pathlib import Path
from typing import NamedTuple

import numpy as np
from sklearn.linear_model import RidgeCV
from sklearn.model_selection import KFold
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

from texsense.estimates.fitting import fit_predictor
from texsense.estimates.predictor import Features, join_features
from texsense.estimates.suggestions import pick_rows
from texsense.features.measures import MEASURED_SIDE
from texsense.features.networks import DINOV2
from texsense.vision.backbones.extractor import Extractor
from texsense.vision.decoding import decode
from texsense.vision.measures import measure

DRAWS = 10


class Materials(NamedTuple):
    attributes: list[str]
    means: np.ndarray
    measures: np.ndarray
    backbone: np.ndarray | None

    def features(self, rows) -> Features:
        embedded = None if self.backbone is None else self.backbone[rows]
        return join_features(self.measures[rows], embedded)


def load_materials(with_backbone: bool) -> Materials:
    data = Path(os.environ["TEXSENSE_TEST_DATA"])
    with (data / "ratings/materials-means.csv").open() as file:
        heading, *rows = csv.reader(file)
    rows.sort()
    paths = [data / "materials" / row[0] for row in rows]
    measures = np.stack([measure(decode(path, min_side=MEASURED_SIDE).image) for path in paths])
    backbone = None
    if with_backbone:
        with tempfile.TemporaryDirectory() as cache:
            extractor = Extractor(DINOV2, cache_dir=Path(cache))
            backbone = np.stack(list(extractor.embed_all([path.read_bytes for path in paths])))
    return Materials(heading[1:], np.array([row[1:] for row in rows], float), measures, backbone)


def learn(materials, rated, unseen):
    """Values and margins for `unseen`. An attribute that was not learned gets the mean and NaN."""
    means = materials.means[rated]
    checks, predictor = fit_predictor(
        materials.features(rated),
        materials.attributes,
        means,
        np.ones(means.shape),
        np.full(means.shape, np.nan),
    )
    learned = [key in checks and checks[key].choice is not None for key in materials.attributes]
    values = np.tile(means.mean(0), (len(unseen), 1))
    margins = np.full(values.shape, np.nan)
    no_bases = np.full((len(unseen), sum(learned)), np.nan)
    values[:, learned], margins[:, learned] = predictor.predict(
        materials.features(unseen), no_bases
    )
    return values, margins


def ridge(materials, rated, unseen):
    features = materials.measures if materials.backbone is None else materials.backbone
    model = make_pipeline(StandardScaler(), RidgeCV(np.logspace(0, 5, 16), alpha_per_target=True))
    return model.fit(features[rated].astype(float), materials.means[rated]).predict(
        features[unseen]
    )


def correlations(values, means):
    """By attribute. One with no estimates scores 0."""
    pairs = zip(values.T, means.T, strict=True)
    return np.array([np.corrcoef(a, b)[0, 1] if np.ptp(a) else 0.0 for a, b in pairs])


def scores(materials, rows, values, margins, baseline):
    """On all these rows, then on the odd ones, which played no part in the design."""
    figures = []
    for chosen in (slice(None), rows % 2 == 1):
        means, margin = materials.means[rows][chosen], margins[chosen]
        inside = (np.abs(values[chosen] - means) <= margin)[~np.isnan(margin)]
        figures += [correlations(v[chosen], means).mean() for v in (values, baseline)]
        figures.append(inside.mean())
    return [*figures, np.isnan(margins).mean()]


def five_fold(materials, seed):
    rows = np.arange(len(materials.means))
    values, margins, baseline = np.zeros((3, *materials.means.shape))
    for rated, unseen in KFold(5, shuffle=True, random_state=seed).split(rows):
        values[unseen], margins[unseen] = learn(materials, rated, unseen)
        baseline[unseen] = ridge(materials, rated, unseen)
    return scores(materials, rows, values, margins, baseline), correlations(values, materials.means)


def from_few(materials, count, seed):
    rated, unseen = np.split(np.random.default_rng(seed).permutation(len(materials.means)), [count])
    estimates = learn(materials, rated, unseen)
    return scores(materials, unseen, *estimates, ridge(materials, rated, unseen))


def suggested_and_random(materials, seed, counts):
    """Rates 10 at a time from a pool, and scores on a third that neither choice could take."""
    order = np.random.default_rng(seed).permutation(len(materials.means))
    unseen, pool = np.split(order, [len(order) // 3])
    rated: list[int] = []
    while len(rated) < max(counts):
        rest = [row for row in pool if row not in rated]
        # As in a library, backbone features exist only once something has been learned.
        known = materials if rated else materials._replace(backbone=None)
        rated += [rest[row] for row in pick_rows(known.features(rated + rest), len(rated), 10)]
    return [
        [
            correlations(learn(materials, rows[:n], unseen)[0], materials.means[unseen]).mean()
            for rows in (rated, pool)
        ]
        for n in counts
    ]


def report(materials):
    def show(name, rows):
        print(f"{name:>10}", *(f"{figure:8.3f}" for figure in np.mean(rows, 0)))

    print(" " * 14 + "all images" + " " * 17 + "odd images")
    print(" " * 10, *(f"{name:>8}" for name in [*["learned", "ridge", "covered"] * 2, "refused"]))
    folded, by_attribute = zip(*(five_fold(materials, seed) for seed in range(3)), strict=True)
    show("5-fold", folded)
    for count in (100, 50, 20):
        show(f"{count} rated", [from_few(materials, count, seed) for seed in range(DRAWS)])
    print()
    for key, r in zip(materials.attributes, np.mean(by_attribute, 0), strict=True):
        print(f"{key:>20} {r:.2f}")
    print("\n     rated suggested random  standard error of the difference")
    counts = (20, 30, 50)
    runs = np.array([suggested_and_random(materials, seed, counts) for seed in range(DRAWS)])
    for count, pairs in zip(counts, runs.transpose(1, 0, 2), strict=True):
        show(count, [[*pairs.mean(0), np.diff(pairs).std(ddof=1) / np.sqrt(DRAWS)]])


if __name__ == "__main__":
    report(load_materials(with_backbone="--measures" not in sys.argv))
