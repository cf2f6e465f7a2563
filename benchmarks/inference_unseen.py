"""Accuracy on all images, and on those that took no part in choosing `accurate` and `fast`.

Features are cached in the library that the TEXSENSE_* settings name.
"""

import argparse
import hashlib

import numpy as np

from benchmarks.inference_accuracy import labels_and_folds
from benchmarks.inference_models import data_files
from texsense.classifiers.described import describe
from texsense.classifiers.fitting import fit, predict
from texsense.classifiers.recipes import recipe_by_name_or_path
from texsense.runtime.library import Library
from texsense.runtime.settings import load_settings

# Every Nth of the sorted files was in the development set.
DEVELOPMENT_STEPS = {"fmd": 2, "kth-tips2b": 11}


def right_answers(library, recipe, data_set):
    files = data_files(data_set)
    digests = np.array([hashlib.sha256(file.read_bytes()).hexdigest() for file in files])
    readers = dict(zip(digests.tolist(), (file.read_bytes for file in files), strict=True))
    labels, folds = labels_and_folds(data_set, seed=0)
    right = np.empty(len(files), bool)
    with describe(library, recipe, readers) as described:
        for train, test in folds:
            known, names = digests[train].tolist(), labels[train].tolist()
            fitted = fit(described, known, names, known, calibrate=False)
            right[test] = labels[test] == predict(described, fitted, digests[test].tolist()).labels
    return right


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--recipes", nargs="+", default=["fast", "accurate"])
    parser.add_argument("--data", nargs="+", choices=DEVELOPMENT_STEPS, default=DEVELOPMENT_STEPS)
    options = parser.parse_args()
    library = Library(load_settings())
    print("| recipe | data | all images | outside the development set |\n" + "|---" * 4 + "|")
    for name in options.recipes:
        for data_set in options.data:
            right = right_answers(library, recipe_by_name_or_path(name), data_set)
            unseen = np.delete(right, np.s_[:: DEVELOPMENT_STEPS[data_set]])
            figures = f"{100 * right.mean():.1f} | {100 * unseen.mean():.1f} of {len(unseen)}"
            print(f"| {name} | {data_set} | {figures} |", flush=True)


if __name__ == "__main__":
    main()
