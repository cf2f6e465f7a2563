"""A folder of textures, a labelled folder and a table of simulated ratings, at a given size."""

import csv
import os
import shutil
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from PIL import Image

ATTRIBUTES = [
    *("contrast", "repetitiveness", "granularity", "randomness", "coarseness", "feature_density"),
    *("directionality", "structural_complexity", "roughness", "regularity"),
    *("local_direction_consistency", "homogeneity"),
]
SIDE = 256


@dataclass(frozen=True)
class Size:
    textures: int
    rated: int
    raters: int
    labelled: int
    stimuli: int
    shortlisted: int


# The usual size is 1,000 textures, of which 10 raters in each group rated 100, and 200 to train on.
SIZES = {
    "small": Size(textures=60, rated=30, raters=4, labelled=40, stimuli=20, shortlisted=5),
    "large": Size(
        textures=10_000, rated=1000, raters=10, labelled=2000, stimuli=1000, shortlisted=200
    ),
}


def write_inputs(folder: Path, size: Size, seed: int) -> None:
    rng = np.random.default_rng(seed)
    names = _write_crops(folder / "textures", size.textures, rng)
    _write_crops(folder / "labelled", size.labelled, rng)
    _write_ratings(folder / "ratings.csv", rng.choice(names, size.rated, replace=False), size, rng)
    for name in ("textures", "labelled"):
        shutil.make_archive(str(folder / name), "zip", folder / name)
    shutil.copy(folder / "textures" / names[0], folder / "photo.jpg")


def _write_crops(folder: Path, count: int, rng: np.random.Generator) -> list[str]:
    """Random squares of DTD's photographs, in a subfolder for each class."""
    photos = sorted(Path(os.environ["TEXSENSE_TEST_DATA"], "dtd").glob("*/*.jpg"))
    names = []
    for number in range(count):
        photo = photos[number * 61 % len(photos)]  # a stride that visits the classes in turn
        image = Image.open(photo).convert("RGB")
        side = min(image.size) * rng.uniform(0.3, 0.7)
        left, top = (rng.uniform(0, length - side) for length in image.size)
        names.append(f"{photo.parent.name}/{number}.jpg")
        (folder / photo.parent.name).mkdir(parents=True, exist_ok=True)
        crop = image.resize((SIDE, SIDE), box=(left, top, left + side, top + side))
        crop.save(folder / names[-1], quality=90)
    return names


def _write_ratings(file: Path, names: np.ndarray, size: Size, rng: np.random.Generator) -> None:
    truth = rng.uniform(2, 8, (len(names), len(ATTRIBUTES)))
    with file.open("w", newline="") as opened:
        table = csv.writer(opened)
        table.writerow(["group", "rater", "image", *ATTRIBUTES])
        for group in ("art", "non-art"):
            for rater in range(size.raters):
                answers = rng.normal(truth, 1).round().clip(1, 9).astype(int)
                for name, row in zip(names, answers, strict=True):
                    table.writerow([group, f"{group}-{rater}", name, *row])
