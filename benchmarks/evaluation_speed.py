"""Seconds for an evaluation of the rated objects: a plain script, our first run, and a repeat.

Each runs as a new process, so imports, loading and any tuning count. Downloads don't. The library
is prepared once, with its ratings and estimates, and is copied for each measurement. That takes a
few minutes, so --prepared keeps it for the next time. --descriptors times GLCM, LBP and HOG alone.
"""

import argparse
import json
import os
import resource
import shutil
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import numpy as np
import pandas as pd

from benchmarks import evaluation_plain
from benchmarks.evaluation_plain import DATA, HANDCRAFTED, NETWORKS, RATINGS
from tests.support import TEXSENSE
from texsense.vision.descriptors.glcm import glcm_features
from texsense.vision.descriptors.hog import hog_features
from texsense.vision.descriptors.lbp import lbp_features

OURS = {"glcm": glcm_features, "lbp": lbp_features, "hog": hog_features}


def time_descriptors(names):
    """On one core, from the same grey pixels."""
    images = [evaluation_plain.grey(DATA / "objects" / name) for name in names]
    print("| descriptor | scikit-image, ms | ours, ms | ratio |\n|---|---|---|---|")
    totals = np.zeros(2)
    for key in OURS:
        seconds, rows = [], []
        for describe in (HANDCRAFTED[key], OURS[key]):
            describe(images[0])
            started = time.thread_time()
            rows.append([describe(image) for image in images])
            seconds.append(time.thread_time() - started)
        np.testing.assert_allclose(rows[1], rows[0], rtol=1e-5, atol=1e-6)
        totals += seconds
        print_speeds(key, 1000 * np.array(seconds) / len(images))
    print_speeds("together", 1000 * totals / len(images))


def print_speeds(name, pair):
    print(f"| {name} | {pair[0]:.1f} | {pair[1]:.1f} | {pair[0] / pair[1]:.1f}x |")


def run(command, data_dir):
    """The output, the seconds, and the CPU seconds."""
    env = {name: value for name, value in os.environ.items() if not name.startswith("TEXSENSE_")}
    env |= {"TEXSENSE_DATA_DIR": str(data_dir), "TEXSENSE_TEST_DATA": str(DATA)}
    started, used = time.perf_counter(), sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2])
    done = subprocess.run(list(map(str, command)), env=env, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    used = sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2]) - used
    return json.loads(done.stdout), time.perf_counter() - started, used


def prepare(folder, names):
    from huggingface_hub import hf_hub_download

    for name in NETWORKS.values():
        hf_hub_download(f"timm/{name}", "model.safetensors")
    if (folder / "ready").exists():
        return
    (folder / "objects").mkdir(parents=True, exist_ok=True)
    for name in names:
        shutil.copy(DATA / "objects" / name, folder / "objects")
    table = pd.read_csv(RATINGS).query("group == 'color' and image in @names")
    table.to_csv(folder / "ratings.csv", index=False)
    run([TEXSENSE, "import", folder / "objects", "--json"], folder / "data")
    ratings = ["ratings", "import", folder / "ratings.csv", "--create", "--scale", "1-6"]
    run([TEXSENSE, *ratings, "--json"], folder / "data")
    (folder / "ready").touch()


def time_evaluations(prepared, count, scratch):
    data_dir = shutil.copytree(prepared / "data", scratch / "data")
    ours = [TEXSENSE, "evaluate", "--group", "color", "--json"]
    plain = [sys.executable, "-m", evaluation_plain.__name__, count]
    runs = {
        "plain": run(plain, data_dir),
        "first": run(ours, data_dir),
        "repeat": run(ours, data_dir),
    }
    # As for a second set of images on the same machine.
    converted = shutil.copytree(prepared / "data", scratch / "converted")
    shutil.copytree(data_dir / "cache", converted / "cache", dirs_exist_ok=True)
    runs["first, with the networks converted"] = run(ours, converted)
    print("| run | seconds | CPU seconds | plain / this |\n|---|---|---|---|")
    for name, (_, seconds, cpu) in runs.items():
        print(f"| {name} | {seconds:.1f} | {cpu:.1f} | {runs['plain'][1] / seconds:.1f}x |")
    print("\n| PAP@5 | plain | ours |\n|---|---|---|")
    for key, method in runs["first"][0]["methods"].items():
        theirs = runs["plain"][0].get(key, np.nan)
        print(f"| {key} | {100 * theirs:.1f} | {100 * method['pap']['5']:.1f} |")
    for key, reason in runs["first"][0]["unavailable"].items():
        print(f"\nOur times leave out {key}, which is unavailable. {reason}")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--images", type=int, default=300)
    parser.add_argument("--descriptors", action="store_true")
    parser.add_argument("--prepared", type=Path, help="a folder to keep the library in")
    options = parser.parse_args()
    names = evaluation_plain.image_names(options.images)
    if options.descriptors:
        return time_descriptors(names)
    with tempfile.TemporaryDirectory() as scratch:
        prepared = (options.prepared or Path(scratch)) / str(len(names))
        prepare(prepared, names)
        return time_evaluations(prepared, len(names), Path(scratch))


if __name__ == "__main__":
    main()
