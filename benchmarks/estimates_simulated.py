"""How often noise displaces the prior, and how long fitting takes. Every rating here is simulated.

python -m benchmarks.estimates_simulated
"""

import os
import time
from pathlib import Path

import numpy as np

from texsense.estimates.fitting import fit_predictor
from texsense.estimates.predictor import join_features
from texsense.estimates.prior import PRIOR_ATTRIBUTES, prior_values
from texsense.estimates.rated import MOST_FITTED
from texsense.features.measures import MEASURED_SIDE
from texsense.vision.decoding import decode
from texsense.vision.measures import MEASURE_NAMES, measure

DRAWS = 40
BACKBONE_WIDTH = 4 * 384


def count_harm(measures, count, answer):
    """Of DRAWS fits of all 12 attributes, those that rank unseen images less as the prior does."""
    prior, harmed = prior_values(measures), 0
    for seed in range(DRAWS):
        rng = np.random.default_rng([seed, count])
        rated, unseen = np.split(rng.permutation(len(measures)), [count])
        answers = answer(rng, prior[rated]).round().clip(1, 9)
        features = join_features(measures[rated], None)
        votes = np.ones(answers.shape)
        _, predictor = fit_predictor(features, PRIOR_ATTRIBUTES, answers, votes, prior[rated])
        values, _ = predictor.predict(join_features(measures[unseen], None), prior[unseen])
        pairs = zip(values.T, prior[unseen].T, strict=True)
        harmed += sum(np.corrcoef(new, old)[0, 1] < 0.98 for new, old in pairs)
    return harmed


def time_fitting(count):
    rng = np.random.default_rng(0)
    traits = rng.normal(size=(count, 12))
    measures, backbone = (
        (traits @ rng.normal(size=(12, width)) + rng.normal(size=(count, width))).astype("f4")
        for width in (len(MEASURE_NAMES), BACKBONE_WIDTH)
    )
    answers, bases = 5 + traits + rng.normal(0, 0.5, traits.shape), 5 + traits[:, ::-1]
    features, start = join_features(measures, backbone), time.process_time()
    _, predictor = fit_predictor(features, PRIOR_ATTRIBUTES, answers, np.ones(bases.shape), bases)
    fitted, rows = time.process_time(), np.arange(1000) % count
    predictor.predict(join_features(measures[rows], backbone[rows]), bases[rows])
    return fitted - start, time.process_time() - fitted


def main():
    for count in (50, 300, MOST_FITTED):
        fitting, estimating = time_fitting(count)
        print(f"{count} rated: {fitting:.1f} s to fit, {estimating:.2f} s for 1,000 estimates")
    paths = sorted(Path(os.environ["TEXSENSE_TEST_DATA"], "dtd").rglob("*.jpg"))[::3]
    measures = np.stack([measure(decode(path, min_side=MEASURED_SIDE).image) for path in paths])
    raters = {
        "pure noise": lambda rng, prior: rng.uniform(0.5, 9.5, prior.shape),
        "the prior plus noise": lambda rng, prior: rng.normal(prior, 1.5),
    }
    for name, answer in raters.items():
        harmed = {count: int(count_harm(measures, count, answer)) for count in (10, 20, 50)}
        print(f"{name}: of {12 * DRAWS} fits, harmed by number rated: {harmed}")


if __name__ == "__main__":
    main()
