"""Accuracy of the paper's MLP on float32 features and on the default runtime's, and across them.

FMD: stratified 10-fold. KTH-TIPS2-b: train on three samples, test on the fourth. A first run takes
about an hour on two cores. Features and scores are kept in --cache, so a later one resumes.
"""

import numpy as np
from sklearn.model_selection import LeaveOneGroupOut, StratifiedKFold

from benchmarks.inference_models import SPECS, argument_parser, data_files
from texsense.vision.backbones.checks import feature_errors
from texsense.vision.backbones.engine import FORMS_VERSION
from texsense.vision.backbones.extractor import TUNING_IMAGES, Extractor
from texsense.vision.backbones.records import fingerprint, remembered
from texsense.vision.heads.mlp import Mlp
from texsense.vision.parts import Labelled

FILES_A_PART = 250


def features_key(extractor, data_set):
    return fingerprint(extractor.cache_key, extractor.runtime, FORMS_VERSION, data_set)


def features(extractor, data_set, cache):
    files, folder = data_files(data_set), cache / "features" / features_key(extractor, data_set)
    folder.mkdir(parents=True, exist_ok=True)
    parts = {start: folder / f"{start}.npy" for start in range(0, len(files), FILES_A_PART)}
    for start, part in parts.items():
        if not part.exists():
            sources = [file.read_bytes for file in files[start : start + FILES_A_PART]]
            np.save(folder / "draft.npy", np.stack(list(extractor.embed_all(sources))))
            (folder / "draft.npy").replace(part)
    return np.concatenate([np.load(part) for part in parts.values()])


def labels_and_folds(data_set, seed):
    files = data_files(data_set)
    if data_set == "fmd":
        labels = np.array([file.parent.name for file in files])
        return labels, StratifiedKFold(10, shuffle=True, random_state=seed).split(files, labels)
    labels = np.array([file.parent.parent.name for file in files])
    return labels, LeaveOneGroupOut().split(files, groups=[file.parent.name for file in files])


def scores(exact, fast, data_set, seed):
    """Percent right for each pair of training and test features, then of answers that changed."""
    labels, folds = labels_and_folds(data_set, seed)
    classes, targets = np.unique(labels, return_inverse=True)
    answers = np.empty((2, 2, len(labels)), labels.dtype)
    for train, test in folds:
        for row, trained_on in enumerate((exact, fast)):
            head = Mlp().fit(Labelled(trained_on[train], targets[train], seed))
            for column, tested_on in enumerate((exact, fast)):
                answers[row, column, test] = classes[Mlp().scores(head, tested_on[test]).argmax(1)]
    right = (answers == labels).mean(axis=2).ravel()
    return [100 * share for share in (*right, (answers[0, 0] != answers[0, 1]).mean())]


def report(name, options):
    cache = options.cache
    exact, fast = (
        Extractor(SPECS[name], device=options.device, exact=exact, cache_dir=cache)
        for exact in (True, False)
    )
    # Tuned on other images, as for a user who brings a second data set.
    others = data_files("dtd")
    fast.tune(np.stack([fast.prepare(file) for file in others[:: len(others) // TUNING_IMAGES]]))
    for data_set in ("fmd", "kth-tips2b"):
        pair = [features(extractor, data_set, cache) for extractor in (exact, fast)]
        runs = [
            remembered(
                cache / "scores" / f"{features_key(fast, data_set)}-{seed}.json",
                lambda pair=pair, data_set=data_set, seed=seed: scores(*pair, data_set, seed),
            )
            for seed in range(options.seeds)
        ]
        base, *others_right, changed = np.mean(runs, axis=0)
        print(
            f"| {name} | {data_set} | {fast.runtime} | {base:.2f} | "
            + " | ".join(f"{right - base:+.2f}" for right in others_right)
            + f" | {changed:.2f}% | {feature_errors(pair[1], pair[0]).mean():.3f} |",
            flush=True,
        )


def main():
    parser = argument_parser(__doc__, ["vit", "convnext", "dinov2"])
    parser.add_argument("--seeds", type=int, default=3)
    options = parser.parse_args()
    options.cache /= "accuracy"
    print(
        "| backbone | data | runtime | float32 | trained on float32, tested fast "
        "| trained fast, tested on float32 | both fast | answers changed | feature error |\n"
        + "|---" * 9
        + "|"
    )
    for name in options.backbones:
        report(name, options)


if __name__ == "__main__":
    main()
