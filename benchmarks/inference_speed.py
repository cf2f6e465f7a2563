"""Images a second from JPEG file to label: timm in float32, timm under autocast, and ours.

Ours is what `texsense classify` runs, with an empty feature cache, so it also hashes the files and
stores their features. The three take turns in one process, and the median round counts. Loading
and conversion are left out; inference_startup measures those. The `fast` recipe is set against
the paper's recipe on ConvNeXt-B, and every other against its own backbone.
"""

import tempfile
import time
from functools import partial
from pathlib import Path
from statistics import median

import numpy as np

from benchmarks.inference_models import PlainTimm, argument_parser, data_files, timed_spec
from tests.support import InlineJob, write_images
from texsense.classifiers.classifier import Classifier
from texsense.classifiers.files import classify_paths
from texsense.classifiers.recipes import bundled_recipe
from texsense.classifiers.registry import find_model
from texsense.features.describing import extractor_for
from texsense.features.pool import backbone_pool
from texsense.features.tables import features
from texsense.runtime.library import Library
from texsense.runtime.settings import Settings
from texsense.vision.backbones.extractor import TUNING_IMAGES
from texsense.vision.backbones.machine import describe_hardware, resolve_device, usable_cores
from texsense.vision.backbones.weights import find_weights
from texsense.workflows.training import path_request, run_training, with_weights

ROUNDS = 3
SECONDS_A_TURN = 3
# What plain timm runs beside each recipe.
BASELINES = {"beitv2": "beitv2", "vit": "vit", "convnext": "convnext", "fast": "convnext"}


def rates(contenders, files, device):
    """A GPU gets every file, so that starting the decoders' processes counts for little."""
    counts, timings = {}, {name: [] for name in contenders}
    for name, run in contenders.items():
        run(files[:8])
        started = time.perf_counter()
        run(files[:8])
        batches = max(2, round(SECONDS_A_TURN / (time.perf_counter() - started)))
        counts[name] = min(8 * batches, len(files)) if device == "cpu" else len(files)
    for _ in range(ROUNDS):
        for name, run in contenders.items():
            started = time.perf_counter()
            run(files[: counts[name]])
            timings[name].append(time.perf_counter() - started)
    return [counts[name] / median(timings[name]) for name in contenders]


def train(library, name, weights, scratch):
    """On ten classes of noise, since speed doesn't depend on what the head has learned."""
    folder = write_images(scratch / "noise", [f"{n % 10}/{n}.png" for n in range(20)])
    request = path_request(name, folder, bundled_recipe(name))
    request = with_weights(library, request, weights) if weights else request
    run_training(library, InlineJob(), **request.params)
    return find_model(library, name)


def report(name, device, cache, files, scratch):
    spec = timed_spec(BASELINES[name], cache)
    library = Library(
        Settings(data_dir=scratch / "data", device=device, database_url=None, storage_url=None)
    )
    model = train(library, name, spec.weights, scratch)
    classifier = Classifier(library, model)
    extractor = extractor_for(library, model.card.method.networks[0], classifier.weights)
    extractor.tune(np.stack([extractor.prepare(file) for file in files[-TUNING_IMAGES:]]))
    plain = PlainTimm(spec, find_weights(spec, cache), device)
    if BASELINES[name] != name:
        classifier = Classifier(library, train(library, BASELINES[name], None, scratch))

    def theirs(files, autocast=False):
        return classifier.fitted.answer(plain.features(files, autocast)).labels

    def ours(files):
        with library.database.write() as connection:
            connection.execute(features.delete())
        return classify_paths(library, model, files, lambda *_: None)

    with backbone_pool(library.settings).lease(extractor):  # keeps it loaded between turns
        contenders = {"float32": theirs, "autocast": partial(theirs, autocast=True), "ours": ours}
        eager, autocast, fast = rates(contenders, files, device)
    print(
        f"| {name} | {extractor.runtime} | {eager:.1f} | {autocast:.1f} | {fast:.1f} "
        f"| {fast / eager:.1f}x | {fast / autocast:.1f}x |",
        flush=True,
    )


def main():
    parser = argument_parser(__doc__, list(BASELINES), BASELINES)
    parser.add_argument("--images", default="fmd", help="a folder in TEXSENSE_TEST_DATA")
    options = parser.parse_args()
    files = data_files(options.images)
    np.random.default_rng(0).shuffle(files)
    device = resolve_device(options.device)
    print(f"{describe_hardware(device)}, {usable_cores()} cores, {options.images}\n")
    print(
        "| recipe | runtime | float32 | autocast | ours | ours / float32 | ours / autocast |\n"
        + "|---" * 7
        + "|"
    )
    for name in options.backbones:
        with tempfile.TemporaryDirectory() as scratch:
            report(name, device, options.cache, files, Path(scratch))


if __name__ == "__main__":
    main()
