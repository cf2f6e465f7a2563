"""Fit the prior's weights to the model-labelled ratings, and write estimates/prior.json.

TEXSENSE_TEST_DATA=... python -m benchmarks.prior_fit
"""

import io
import json
import os
from importlib.resources import files
from pathlib import Path

import numpy as np
import pandas as pd
from PIL import Image
from scipy.optimize import least_squares
from scipy.stats import spearmanr
from sklearn.model_selection import GroupKFold

from benchmarks import prior_patterns
from texsense.estimates.prior import PRIOR_ATTRIBUTES, squash
from texsense.vision.decoding import decode
from texsense.vision.measures import MEASURE_NAMES, measure
from texsense.vision.procedural import generate

# Materials count more, because libraries are mostly made of them.
LABEL_WEIGHTS = {"prior_model_labelled.csv": 1, "prior_model_labelled_materials.csv": 3}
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
    "structural_complexity": "+bold_entropy +bold_outlines +pattern_fine +pattern_coarse"
    " +colour_pattern -bold_alignment -bold_contrast",
    "roughness": "-relief_fine -relief_medium -relief_coarse -edge_cover -bold_entropy"
    " -bold_disorder +bold_contrast +highlights",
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
    """A file, a square of one (`file#left top side`), `pattern/seed` or `demo/family/seed`."""
    file, _, square = name.partition("#")
    match file.split("/"):
        case "pattern", seed:
            return prior_patterns.sample(int(seed))
        case "demo", family, seed:
            return Image.fromarray(generate(family, int(seed)))
    if not square:
        return decode(data_folder() / file, min_side=384).image
    left, top, side = map(int, square.split())
    with Image.open(data_folder() / file) as whole:
        return whole.convert("RGB").crop((left, top, left + side, top + side))


def labels():
    tables = [
        pd.read_csv(Path(__file__).with_name(file)).assign(weight=weight)
        for file, weight in LABEL_WEIGHTS.items()
    ]
    return pd.concat(tables, ignore_index=True)


def specimen(name):
    """Pictures of one physical sample, or of one demo family, stay on one side of a split."""
    file = name.partition("#")[0]
    return file.rpartition("/")[0] if file.startswith(("kth-tips2b/", "demo/")) else file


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


def fit(key, measures, rows):
    """Weights for all measures, and the intercept."""
    ratings, importance = rows[key].to_numpy(), np.sqrt(rows["weight"].to_numpy())
    terms = TERMS[key].split()
    columns = [MEASURE_NAMES.index(term[1:]) for term in terms]
    chosen = measures[:, columns]
    mean = chosen.mean(axis=0)
    scale = np.array([-1 if term[0] == "-" else 1 for term in terms]) / chosen.std(axis=0)
    standard = (chosen - mean) * scale

    def residuals(guess):
        errors = squash(standard @ guess[1:] + guess[0]) - ratings
        return np.concatenate([importance * errors, np.sqrt(RIDGE) * guess[1:]])

    lowest = [-np.inf] + [0] * len(terms)
    best = least_squares(residuals, np.full(len(lowest), 0.1), bounds=(lowest, np.inf)).x
    # A regression shrinks towards the middle. Stretching gives back the spread of the ratings.
    best[1:] *= (ratings.std() / squash(standard @ best[1:] + best[0]).std()) ** 2
    weights = np.zeros(len(MEASURE_NAMES))
    weights[columns] = best[1:] * scale
    return weights, best[0] - weights[columns] @ mean


def cross_validated(key, measures, rows):
    """Spearman correlation within each file of labels."""
    scores = np.empty(len(rows))
    folds = GroupKFold(5, shuffle=True, random_state=0)
    for train, test in folds.split(measures, groups=rows["image"].map(specimen)):
        weights, intercept = fit(key, measures[train], rows.iloc[train])
        scores[test] = measures[test] @ weights + intercept
    parts = rows.assign(score=scores).groupby("weight")
    return [spearmanr(part["score"], part[key]).statistic for _, part in parts]


def main():
    labelled, rng = labels(), np.random.default_rng(0)
    measures = np.array(
        [
            measure(copy)
            for image in map(load, labelled["image"])
            for copy in (image, worse_copy(image, rng))
        ],
        dtype=np.float64,
    )
    rows = labelled.loc[labelled.index.repeat(2)]
    model = {}
    print(f"5-fold Spearman with {len(labelled)} model-labelled images: all kinds, materials")
    for key in PRIOR_ATTRIBUTES:
        rated = rows[key].notna().to_numpy()
        weights, intercept = fit(key, measures[rated], rows[rated])
        named = {"intercept": intercept, **dict(zip(MEASURE_NAMES, weights, strict=True))}
        model[key] = {name: round(value, 4) for name, value in named.items() if round(value, 4)}
        found = cross_validated(key, measures[rated], rows[rated])
        print(f"{key:28}", *(f"{correlation:.3f}" for correlation in found))
    (files("texsense.estimates") / "prior.json").write_text(json.dumps(model, indent=2) + "\n")


if __name__ == "__main__":
    main()
