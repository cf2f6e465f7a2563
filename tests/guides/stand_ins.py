"""The files that the pages of the manual take their reader to have. All of them are generated."""

import numpy as np
from PIL import Image

from texsense.classifiers.recipes import list_recipes

TINTS = {"fabric": (70, 90, 180), "stone": (130, 130, 130), "wood": (170, 110, 50)}
NAMES = [f"{label}/{number:02}.jpg" for label in TINTS for number in range(24)]
CELLS = {"fabric": (48, 48), "stone": (8, 8), "wood": (3, 40)}
RATERS = 4
LIGHT_RECIPE = 'descriptor = {kind = "lbp"}\nhead = {kind = "ridge"}\n'


def write_swatch(path, label, seed):
    """Noise of any contrast, in its class's grain and tint."""
    rng = np.random.default_rng(seed)
    cells = rng.normal(0, rng.uniform(10, 45), (*CELLS[label], 1)) + TINTS[label]
    path.parent.mkdir(parents=True, exist_ok=True)
    Image.fromarray(cells.clip(0, 255).astype(np.uint8)).resize((64, 64)).save(path)


def write_readers_files(home):
    for seed, name in enumerate(NAMES):
        write_swatch(home / "textures" / name, name.partition("/")[0], seed)
    write_swatch(home / "photo.jpg", "wood", len(NAMES))
    (home / "ratings.csv").write_text(simulated_ratings())


def simulated_ratings():
    rng = np.random.default_rng(0)
    truth = rng.uniform(1, 9, (len(NAMES), 2))
    answers = (truth + rng.normal(0, 0.7, (RATERS, *truth.shape))).round().clip(1, 9).astype(int)
    rows = [
        f"r{rater},{name},{contrast},{regularity}"
        for rater in range(RATERS)
        for name, (contrast, regularity) in zip(NAMES, answers[rater], strict=True)
    ]
    return "\n".join(["rater,image,contrast,regularity", *rows])


def write_light_recipes(folder):
    """One in place of each bundled recipe that would download a backbone."""
    folder.mkdir()
    for recipe in list_recipes():
        if recipe.backbone:
            (folder / f"{recipe.name}.toml").write_text(LIGHT_RECIPE)
