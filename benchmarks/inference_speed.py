"""Images a second from JPEG file to features: timm in float32, timm under autocast, and ours.

The three take turns in one process, and the median round counts. Loading and conversion are left
out; inference_startup.py measures those.
"""

import time
from functools import partial
from statistics import median

import numpy as np
from inference_models import SPECS, PlainTimm, argument_parser, data_files, timed_spec

from texsense.vision.backbones.extractor import TUNING_IMAGES, Extractor
from texsense.vision.backbones.machine import describe_hardware, resolve_device, usable_cores
from texsense.vision.backbones.weights import find_weights

ROUNDS = 3
SECONDS_A_TURN = 2.5


def rates(contenders, files):
    """Each one's images per second of the clock, and per second of processor time."""
    counts, timings = {}, {name: [] for name in contenders}
    for name, run in contenders.items():
        run(files[:8])
        started = time.perf_counter()
        run(files[:8])
        counts[name] = 8 * max(2, round(SECONDS_A_TURN / (time.perf_counter() - started)))
    for _ in range(ROUNDS):
        for name, run in contenders.items():
            chosen = [files[index % len(files)] for index in range(counts[name])]
            clock, processor = time.perf_counter(), time.process_time()
            run(chosen)
            timings[name].append((time.perf_counter() - clock, time.process_time() - processor))
    return [
        [counts[name] / median(timing[kind] for timing in timings[name]) for name in contenders]
        for kind in (0, 1)
    ]


def report(name, device, cache, files):
    spec = timed_spec(name, cache)
    extractor = Extractor(spec, device=device, cache_dir=cache)
    extractor.tune(np.stack([extractor.prepare(file) for file in files[:TUNING_IMAGES]]))
    plain = PlainTimm(spec, find_weights(spec, cache), device)
    contenders = {
        "float32": plain.features,
        "autocast": partial(plain.features, autocast=True),
        "ours": lambda files: list(extractor.embed_all([file.read_bytes for file in files])),
    }
    (eager, autocast, ours), (busy_eager, busy_autocast, busy_ours) = rates(contenders, files)
    print(
        f"| {name} | {extractor.runtime} | {eager:.1f} | {autocast:.1f} | {ours:.1f} "
        f"| {ours / eager:.1f}x | {ours / autocast:.1f}x "
        f"| {busy_ours / busy_eager:.1f}x, {busy_ours / busy_autocast:.1f}x |",
        flush=True,
    )


def main():
    parser = argument_parser(__doc__, list(SPECS))
    parser.add_argument("--images", default="fmd", help="a folder in TEXSENSE_TEST_DATA")
    options = parser.parse_args()
    files = data_files(options.images)
    np.random.default_rng(0).shuffle(files)
    device = resolve_device(options.device)
    print(f"{describe_hardware(device)}, {usable_cores()} cores, {options.images}\n")
    print(
        "| backbone | runtime | float32 | autocast | ours | ours / float32 | ours / autocast "
        "| both by processor time |\n" + "|---" * 8 + "|"
    )
    for name in options.backbones:
        report(name, device, options.cache, files)


if __name__ == "__main__":
    main()
