"""Seconds for a whole job in a new process, imports and loading included: timm against ours.

Our first run starts with an empty cache, and converts if the job is large enough to gain by it.
"""

import multiprocessing
import tempfile
import time
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path

import numpy as np

from benchmarks.inference_models import PlainTimm, argument_parser, data_files, timed_spec
from texsense.vision.backbones.extractor import TUNING_IMAGES, Extractor
from texsense.vision.backbones.machine import resolve_device
from texsense.vision.backbones.weights import find_weights


def with_timm(spec, device, weights, files):
    PlainTimm(spec, weights, device).features(files)


def with_ours(spec, device, cache, files):
    extractor = Extractor(spec, device=device, cache_dir=cache)
    list(extractor.embed_all([file.read_bytes for file in files]))
    return extractor.runtime


def convert(spec, device, cache, files):
    extractor = Extractor(spec, device=device, cache_dir=cache)
    extractor.tune(np.stack([extractor.prepare(file) for file in files]))


def in_new_process(job, *arguments):
    started = time.perf_counter()
    with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as pool:
        runtime = pool.submit(job, *arguments).result()
    return f"{time.perf_counter() - started:.1f}" + (f" ({runtime})" if runtime else "")


def main():
    parser = argument_parser(__doc__, ["vit"])
    parser.add_argument("--counts", nargs="+", type=int, default=[1, 30, 200])
    options = parser.parse_args()
    device, files = resolve_device(options.device), data_files("fmd")
    np.random.default_rng(0).shuffle(files)
    print("| backbone | images | timm float32 | ours, first run | ours, once converted |")
    print("|---" * 5 + "|")
    for name in options.backbones:
        spec = timed_spec(name, options.cache)
        weights = find_weights(spec, options.cache)
        in_new_process(convert, spec, device, options.cache, files[:TUNING_IMAGES])
        for count in options.counts:
            with tempfile.TemporaryDirectory() as empty:
                times = [
                    in_new_process(with_timm, spec, device, weights, files[:count]),
                    in_new_process(with_ours, spec, device, Path(empty), files[:count]),
                    in_new_process(with_ours, spec, device, options.cache, files[:count]),
                ]
            print(f"| {name} | {count} | {' | '.join(times)} |", flush=True)


if __name__ == "__main__":
    main()
