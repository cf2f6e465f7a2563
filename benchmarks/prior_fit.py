"""Fit the prior's weights to the model-labelled ratings, and write estimates/prior.json.

TEXSENSE_TEST_DATA=... python -m benchmarks.prior_fit
"""

import csv
import io
import json
import os
from importlib.resources import files
from pathlib import Path

import numpy as np
from PIL import Image
from scipy.optimize import least_squares
from scipy.stats import spearmanr
from sklearn.model_selection import GroupKFold

from benchmarks import prior_patterns
from texsense.estimates.prior import PRIOR_ATTRIBUTES, squash
from texsense.vision.decoding import decode
from texsense.vision.measures import MEASURE_NAMES, measure

LABELS = Path(__file__).with_name("prior_model_labelled.csv")
RIDGE = 300.0

# The measures that each attribute may use. Fixed signs stop the fit from playing similar measures
# against each other, which would follow the labels closely and fail on unlike images.
TERMS = {
    "contrast": "+deviation +tamura_contrast +edge_strength +band_12 +band_6",
    "repetitiveness": "+repeat_fine +repeat_medium +repeat_coarse +repeat_edges +edge_strength"
    " +edge_spread -detail_variation -scale_variation -tamura_coarseness -band_3",
    "granularity": "+grain_fine +specks_fine +specks_medium +edge_strength +kurtosis"
    " -local_coherence_fine -local_coherence_medium -direction_variation +crossings"
    " -bandwidth -main_direction",
    "randomness": "+disorder +grain_coarse +kurtosis +detail_variation +tone_variation"
    " -spectral_peaks -angle_concentration -main_direction -repeat_medium +wavelength",
    "coarseness": "-tamura_coarseness -wavelength -band_6 -band_12 -band_24"
    " -direction_variation -repeat_edges +edge_spread",
    "feature_density": "+crossings +edge_cover +grain_fine +band_48 +grain_medium"
    " -local_coherence_coarse -kurtosis -detail_variation -band_6",
    "directionality": "+main_direction +global_coherence_fine +global_coherence_medium"
    " +global_coherence_coarse +angle_concentration +oriented_strength +long_range_order",
    "structural_complexity": "+grain_medium +grain_coarse +band_12 +band_24 +bandwidth"
    " +direction_variation +detail_variation +disorder +local_coherence_medium"
    " -angle_concentration -repeat_coarse +crossings +local_coherence_fine",
    "roughness": "-grain_fine -grain_medium -grain_coarse -edge_cover -disorder"
    " -oriented_strength -kurtosis +local_coherence_fine +tamura_contrast",
    "regularity": "+repeat_best +repeat_fine +long_range_order +spectral_peaks +angle_concentration"
    " +main_direction -band_3 -detail_variation -local_coherence_coarse -kurtosis",
    "local_direction_consistency": "+local_coherence_fine +local_coherence_medium"
    " +local_coherence_coarse +angle_concentration +direction_variation"
    " +spectral_peaks -detail_variation -wavelength",
    "homogeneity": "-tone_variation -detail_variation -scale_variation -direction_variation"
    " -band_3 -bandwidth +spectral_peaks",
}


def data_folder():
    return Path(os.environ["TEXSENSE_TEST_DATA"])


def load(name):
    if name.startswith("pattern/"):
        return prior_patterns.sample(int(name.removeprefix("pattern/")))
    return decode(data_folder() / name, min_side=384).image


def labels():
    with LABELS.open(newline="") as file:
        return {
            row["image"]: [int(row[key]) for key in PRIOR_ATTRIBUTES]
            for row in csv.DictReader(file)
        }


def as_jpeg(image, quality):
    buffer = io.BytesIO()
    image.save(buffer, "JPEG", quality=quality)
    return Image.open(buffer).convert("RGB")


def worse_copy(image, rng):
    """Smaller, unevenly lit and compressed: the same texture, which should get the same values."""
    scale = rng.uniform(170, 300) / min(image.size)
    small = image.resize([round(side * scale) for side in image.size], Image.Resampling.BICUBIC)
    down, across = np.ogrid[0 : 1 : small.height * 1j, 0 : 1 : small.width * 1j]
    shade = rng.uniform(0, 0.4) * ((down - rng.random()) ** 2 + (across - rng.random()) ** 2)
    lit = np.asarray(small) * (1 + shade.mean() - shade)[..., None]
    return as_jpeg(Image.fromarray(lit.clip(0, 255).round().astype(np.uint8)), 85)


def fit(key, measures, ratings):
    """Weights for all measures, and the intercept."""
    terms = TERMS[key].split()
    columns = [MEASURE_NAMES.index(term[1:]) for term in terms]
    chosen = measures[:, columns]
    mean = chosen.mean(axis=0)
    scale = np.array([-1 if term[0] == "-" else 1 for term in terms]) / chosen.std(axis=0)
    standard = (chosen - mean) * scale

    def residuals(guess):
        errors = squash(standard @ guess[1:] + guess[0]) - ratings
        return np.concatenate([errors, np.sqrt(RIDGE) * guess[1:]])

    lowest = [-np.inf] + [0] * len(terms)
    best = least_squares(residuals, np.full(len(lowest), 0.1), bounds=(lowest, np.inf)).x
    # A regression shrinks towards the middle. Stretching gives back the spread of the ratings.
    best[1:] *= (ratings.std() / squash(standard @ best[1:] + best[0]).std()) ** 2
    weights = np.zeros(len(MEASURE_NAMES))
    weights[columns] = best[1:] * scale
    return weights, best[0] - weights[columns] @ mean


def cross_validated(key, measures, ratings, images):
    scores = np.empty(len(ratings))
    for train, test in GroupKFold(5, shuffle=True, random_state=0).split(measures, groups=images):
        weights, intercept = fit(key, measures[train], ratings[train])
        scores[test] = measures[test] @ weights + intercept
    return spearmanr(scores, ratings).statistic


def main():
    labelled, rng = labels(), np.random.default_rng(0)
    measures = np.array(
        [
            measure(copy)
            for image in map(load, labelled)
            for copy in (image, worse_copy(image, rng))
        ],
        dtype=np.float64,
    )
    images = np.repeat(list(labelled), 2)
    model = {}
    print(f"5-fold Spearman with {len(labelled)} model-labelled images")
    for key, ratings in zip(
        PRIOR_ATTRIBUTES, np.repeat(list(labelled.values()), 2, axis=0).T, strict=True
    ):
        weights, intercept = fit(key, measures, ratings)
        named = {"intercept": intercept, **dict(zip(MEASURE_NAMES, weights, strict=True))}
        model[key] = {name: round(value, 4) for name, value in named.items() if round(value, 4)}
        print(f"{key:28} {cross_validated(key, measures, ratings, images):.2f}")
    (files("texsense.estimates") / "prior.json").write_text(json.dumps(model, indent=2) + "\n")


if __name__ == "__main__":
    main()
