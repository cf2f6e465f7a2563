"""Calibration on held-out samples, and how well whole held-out classes are flagged as unfamiliar.

    python benchmarks/classifier_confidence.py FOLDER... [--recipe R] [--every N]

Features are cached in the library that the TEXSENSE_* settings name.
"""

import argparse

import numpy as np
from sklearn.metrics import roc_auc_score

from texsense.classifiers.calibration import calibration_error
from texsense.classifiers.described import describe
from texsense.classifiers.fitting import fit, predict
from texsense.classifiers.recipes import recipe_by_name_or_path
from texsense.classifiers.sources import open_examples
from texsense.classifiers.splits import make_folds
from texsense.runtime.library import Library
from texsense.runtime.settings import load_settings

FOLDS = 4


def measure(described, digests, labels, units):
    def fit_on(rows):
        return fit(described, digests[rows].tolist(), labels[rows].tolist(), units[rows].tolist())

    confidence, right, claimed, by_fold = [], [], [], []
    for number, (train, test) in enumerate(make_folds(labels.tolist(), units.tolist(), FOLDS)):
        fitted = fit_on(train)
        answers = predict(described, fitted, digests[test].tolist())
        confidence += answers.probabilities.max(axis=1).tolist()
        right += (labels[test] == answers.labels).tolist()
        claimed.append(fitted.validation.accuracy)

        # Each fold also leaves out a quarter of the classes, and is tested on all their images.
        unseen = np.isin(labels, np.unique(labels)[number::FOLDS])
        fitted = fit_on(train[~unseen[train]])
        known = predict(described, fitted, digests[test[~unseen[test]]].tolist())
        new = predict(described, fitted, digests[unseen].tolist())
        is_known = np.repeat([True, False], [len(known.labels), len(new.labels)])
        area = roc_auc_score(is_known, np.concatenate([known.familiarity, new.familiarity]))
        by_fold.append((known.unfamiliar.mean(), new.unfamiliar.mean(), area))
    error = calibration_error(np.array(confidence), np.array(right))
    return np.mean(right), np.mean(claimed), error, *np.mean(by_fold, axis=0)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folders", nargs="+")
    parser.add_argument("--recipe", default="fast")
    parser.add_argument("--every", type=int, default=1, help="use every Nth image")
    options = parser.parse_args()
    library, recipe = Library(load_settings()), recipe_by_name_or_path(options.recipe)
    print("| images | accuracy | on the card | ECE | known flagged | unseen flagged | AUROC |")
    for folder in options.folders:
        with open_examples(library, lambda *_: None, path=folder) as images:
            examples = list(images.examples.values())[:: options.every]
            readers = {each.digest: each.read for each in examples}
            columns = np.array([(each.digest, each.label, each.unit) for each in examples]).T
            with describe(library, recipe, readers) as described:
                figures = " | ".join(f"{each:.3f}" for each in measure(described, *columns))
        print(f"| {len(examples)} of {folder} | {figures} |", flush=True)


if __name__ == "__main__":
    main()
