"""PAP@5 of the rated objects as a plain script finds it: scikit-image, and eager timm in float32.

It shares no code with Texsense, so it checks the figures as well as the speed.
"""

import json
import os
import sys
from pathlib import Path

import numpy as np
import pandas as pd
from PIL import Image
from skimage import feature

DATA = Path(os.environ["TEXSENSE_TEST_DATA"]).resolve()
RATINGS = DATA / "ratings/objects-by-rater.csv"
NETWORKS = {"vgg16": "vgg16.tv_in1k", "resnet50": "resnet50.a1_in1k"}
PROPERTIES = ("contrast", "dissimilarity", "homogeneity", "energy", "correlation", "ASM")


def glcm(image):
    angles = np.arange(4) * np.pi / 4
    matrices = feature.graycomatrix(image, [1], angles, symmetric=True, normed=True)
    return np.concatenate([feature.graycoprops(matrices, name)[0] for name in PROPERTIES])


def lbp(image):
    codes = feature.local_binary_pattern(image, 8, 1).astype(int)
    return np.bincount(codes.ravel(), minlength=256) / codes.size


HANDCRAFTED = {"glcm": glcm, "lbp": lbp, "hog": feature.hog}


def image_names(count):
    return sorted(set(pd.read_csv(RATINGS).image))[:count]


def resized(path, side):
    return Image.open(path).convert("RGB").resize((side, side), Image.Resampling.BICUBIC)


def grey(path):
    return np.array(resized(path, 256).convert("L"))


def network_features(name, paths):
    import timm
    import torch

    model = timm.create_model(name, pretrained=True, num_classes=0).eval()
    if name.startswith("vgg"):
        model.pre_logits.fc2 = model.pre_logits.act2 = torch.nn.Identity()
    mean, spread = model.pretrained_cfg["mean"], model.pretrained_cfg["std"]
    rows = []
    for start in range(0, len(paths), 16):
        pixels = np.stack([resized(path, 224) for path in paths[start : start + 16]]) / 255
        batch = torch.tensor((pixels - mean) / spread, dtype=torch.float32).permute(0, 3, 1, 2)
        with torch.inference_mode():
            rows.append(model(batch.contiguous()).numpy())
    return np.vstack(rows)


def nearest_five(rows):
    rows = np.asarray(rows, np.float64)
    squares = (rows * rows).sum(1)
    apart = squares[:, None] + squares - 2 * rows @ rows.T
    np.fill_diagonal(apart, np.inf)
    return apart.argsort(1)[:, :5]


def main(count):
    names = image_names(count)
    paths = [DATA / "objects" / name for name in names]
    images = list(map(grey, paths))
    hits = {key: nearest_five(list(map(each, images))) for key, each in HANDCRAFTED.items()}
    hits |= {key: nearest_five(network_features(name, paths)) for key, name in NETWORKS.items()}
    table = pd.read_csv(RATINGS).query("group == 'color' and image in @names")
    answers = table.sort_values(["rater", "image"]).iloc[:, 3:].to_numpy()
    answers = answers.reshape(-1, len(names), 5)
    random, others, scores = np.random.default_rng(0), ~np.eye(len(names), dtype=bool), []
    splits = [np.split(answers[random.permutation(len(answers)).argsort()], 2) for _ in range(10)]
    for builders, judges in splits + [halves[::-1] for halves in splits]:
        built, truth = builders.mean(0), judges.mean(0)
        hits["perceptual"] = nearest_five((built - built.min(0)) / np.ptp(built, axis=0))
        meets = (abs(truth[:, None] - truth) <= 1 + 1e-9).mean(2)
        shares = {key: np.take_along_axis(meets, rows, 1).mean() for key, rows in hits.items()}
        scores.append(shares | {"chance": meets[others].mean()})
    print(json.dumps(pd.DataFrame(scores).mean().to_dict()))


if __name__ == "__main__":
    main(int(sys.argv[1]))
