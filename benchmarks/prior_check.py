"""Check the prior: people's words, independence of the attributes, stability and speed.

TEXSENSE_TEST_DATA=... python -m benchmarks.prior_check
"""

import json
import re
import time
from itertools import combinations

import numpy as np
import pandas as pd
from PIL import Image
from sklearn.metrics import roc_auc_score

from benchmarks.prior_fit import as_jpeg, data_folder, labels, load
from texsense.estimates.prior import PRIOR_ATTRIBUTES, prior_values
from texsense.vision.measures import measure

# Words that should go with high values, and with low ones. None stands for all other images.
WORDS = {
    "directionality": ("parallel|vertical|horizontal", None),
    "local_direction_consistency": ("lines|lined|linear|strands?", None),
    "regularity": ("regular|symmetric(al)?|evenly|equally", "irregular(ly)?|uneven(ly)?"),
    "repetitiveness": ("repeat(ed|ing)|repetitive|alternat(e|ing)", None),
    "randomness": ("random(ly)?|scattered", None),
    "granularity": ("grainy|granular|grains?|speckled|specks|sandy", None),
    "roughness": ("smooth", "rough"),
    "homogeneity": ("uniform(ly)?", None),
    "feature_density": ("dense(ly)?|tight(ly)?|closely|packed", None),
    "structural_complexity": ("complex|intricate|complicated|detailed", None),
    "coarseness": ("fine|tiny|small", "large|big|thick|wide"),
    "contrast": ("black and white|contrast(ing)?", None),
}
CHANGES = {
    "quarter turn": lambda image: image.transpose(Image.Transpose.ROTATE_90),
    "mirrored": lambda image: image.transpose(Image.Transpose.FLIP_LEFT_RIGHT),
    "JPEG at 75": lambda image: as_jpeg(image, 75),
    "1.5 times the size": lambda image: image.resize(
        (image.width * 3 // 2, image.height * 3 // 2), Image.Resampling.LANCZOS
    ),
    "0.75 times the size": lambda image: image.resize(
        (image.width * 3 // 4, image.height * 3 // 4), Image.Resampling.LANCZOS
    ),
}


def estimates(images):
    values = prior_values(np.array([measure(image) for image in images]))
    return pd.DataFrame(values, columns=PRIOR_ATTRIBUTES)


def mentions(pattern, texts):
    return np.array([len(re.findall(rf"(?<!non-)(?<!not )\b({pattern})\b", t)) for t in texts])


def report_words(values, texts):
    print(f"\nWords, on {len(texts)} DTD images outside the fit: AUC (images high, low)")
    for key, (high, low) in WORDS.items():
        votes = mentions(high, texts) - (mentions(low, texts) if low else 0)
        used = votes != 0 if low else np.full(len(texts), True)
        area = roc_auc_score(votes[used] > 0, values[key][used])
        print(f"{key:28} {area:.2f} ({(votes > 0).sum()}, {(votes[used] <= 0).sum()})")


def report_independence(name, values):
    ranks = values.corr(method="spearman")
    pairs = sorted(combinations(ranks, 2), key=lambda pair: -abs(ranks.loc[pair]))
    shares = np.linalg.eigvalsh(values.corr())[::-1] / len(ranks)
    mean = np.mean([abs(ranks.loc[pair]) for pair in pairs])
    print(f"\n{name}: mean |Spearman| {mean:.2f}, three components hold {shares[:3].sum():.0%}")
    for pair in pairs[:5]:
        print(f"  {ranks.loc[pair]:+.2f} {pair[0]}, {pair[1]}")


def report_stability(library, images, values):
    print(f"\n{library}, change in points: mean, 99th percentile")
    for name, change in CHANGES.items():
        shifts = (estimates(map(change, images)) - values).abs().to_numpy()
        print(f"{name:28} {shifts.mean():.3f} {np.percentile(shifts, 99):.3f}")


def main():
    folder, fitted = data_folder(), set(labels()["image"])
    described = json.loads((folder / "ratings/dtd-descriptions.json").read_bytes())
    unseen = [name for name in described if f"dtd/{name}" not in fitted]
    photos = [load(f"dtd/{name}") for name in unseen]
    dtd = estimates(photos)
    report_words(dtd, [" ; ".join(described[name]).lower() for name in unseen])

    images = [load(path.relative_to(folder).as_posix()) for path in folder.glob("polyhaven/*/*")]
    start = time.process_time()
    polyhaven = estimates(images)
    print(f"\n{(time.process_time() - start) / len(images) * 1000:.1f} ms of CPU an image")
    report_independence("DTD", dtd)
    report_independence("Poly Haven", polyhaven)
    report_independence("People", pd.read_csv(folder / "ratings/ptd-means.csv"))
    report_stability("DTD", photos, dtd)
    report_stability("Poly Haven", images, polyhaven)


if __name__ == "__main__":
    main()
