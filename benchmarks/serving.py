"""POST /classify against LitServe, and how searches fare while the server is busy.

pip install litserve
TEXSENSE_TEST_DATA=... python -m benchmarks.serving [--recipe vit] [--seconds 20]

Everything runs on loopback. The servers take turns, since an idle LitServe polls its queue.
"""

import argparse
import os
import random
import shutil
import signal
import socket
import subprocess
import sys
import tempfile
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager, suppress
from pathlib import Path

import httpx
import numpy as np

from benchmarks.serving_load import classify, search_p95_ms
from tests.support import environment, run_cli, running_server, wait_for
from texsense.classifiers.registry import find_model
from texsense.features.describing import extractor_for
from texsense.runtime.jobs.queue import submit
from texsense.runtime.jobs.records import cancel_job, get_job
from texsense.runtime.library import Library
from texsense.runtime.settings import Settings
from texsense.vision.backbones.extractor import TUNING_IMAGES
from texsense.workflows.importing import path_request

CLIENTS = 8
TRAINING_IMAGES_A_CLASS = 5


def prepare(library, data, recipe, images):
    """Imports, trains and converts, none of which is timed. Returns the runtime's name."""
    run_cli(library, "import", data / "dtd", "--link")
    with tempfile.TemporaryDirectory() as subset:
        for folder in filter(Path.is_dir, (data / "fmd").iterdir()):
            (Path(subset) / folder.name).mkdir()
            for file in sorted(folder.glob("*.jpg"))[:TRAINING_IMAGES_A_CLASS]:
                shutil.copy(file, Path(subset) / folder.name)
        run_cli(library, "train", subset, "--name", "benchmark", "--recipe", recipe)
    extractor = extractor_for(library, find_model(library, None).card.method.networks[0], None)
    extractor.tune(np.stack([extractor.prepare(image) for image in images[-TUNING_IMAGES:]]))
    return extractor.runtime


@contextmanager
def running_litserve(library):
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    url = f"http://127.0.0.1:{port}"
    process = subprocess.Popen(
        [sys.executable, "-m", "benchmarks.serving_litserve", str(port)],
        env=environment(library, {"HF_HUB_OFFLINE": "1"}),
        stdout=subprocess.DEVNULL,
        start_new_session=True,  # so that its workers can be stopped with it
    )

    def ready():
        assert process.poll() is None, "LitServe did not start"
        with suppress(httpx.TransportError):
            return httpx.get(f"{url}/health", trust_env=False).is_success

    try:
        wait_for(ready, 300)
        yield url
    finally:
        with suppress(ProcessLookupError):
            os.killpg(process.pid, signal.SIGKILL)
        process.wait()


def measure_classifying(url, images, seconds):
    """Under load, and with one client."""
    classify(url, images[-4 * CLIENTS :], clients=CLIENTS, seconds=300)  # loads and warms up
    return (
        classify(url, images, clients=CLIENTS, seconds=seconds),
        classify(url, images, clients=1, seconds=seconds / 2),
    )


def measure_searching(url, library, data, images, seconds):
    search_p95_ms(url, seconds=1)
    p95 = {"idle": search_p95_ms(url, seconds=seconds)}
    with ThreadPoolExecutor(1) as background:
        load = background.submit(classify, url, images, clients=CLIENTS, seconds=seconds + 1)
        p95["classifying"] = search_p95_ms(url, seconds=seconds)
        assert not load.done(), "The images ran out before the searches; use fewer --seconds."
        load.result()
    job = submit(library, path_request(data / "kth-tips2b"))
    wait_for(lambda: get_job(library, job.id).done)
    p95["importing"] = search_p95_ms(url, seconds=seconds)
    status = cancel_job(library, job.id).status
    assert status == "cancelled", "The import ended before the searches; use fewer --seconds."
    return p95


def report(ours, theirs, p95):
    print(f"{'':10}{f'images/s, {CLIENTS} clients':>22}{'median ms':>12}{'lone request, ms':>19}")
    for name, (loaded, lone) in ("Texsense", ours), ("LitServe", theirs):
        rate = loaded.images_per_second
        print(f"{name:10}{rate:22.1f}{loaded.median_ms:12.0f}{lone.median_ms:19.0f}")
    ours, theirs = ours[0], theirs[0]
    both = ours.labels.keys() & theirs.labels.keys()
    same = sum(ours.labels[number] == theirs.labels[number] for number in both)
    print(f"Throughput: {ours.images_per_second / theirs.images_per_second:.2f}x (target 2x)")
    print(f"The same label on {same} of {len(both)} images")
    print("GET /retrieve, p95 (target under 3x idle)")
    for state, milliseconds in p95.items():
        print(f"  {state:12}{milliseconds:7.1f} ms{milliseconds / p95['idle']:7.2f}x")


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--recipe", default="vit")
    parser.add_argument("--seconds", type=float, default=20, help="of each run under load")
    options = parser.parse_args()
    data = Path(os.environ["TEXSENSE_TEST_DATA"])
    files = sorted([*data.glob("fmd/*/*.jpg"), *data.glob("dtd/*/*.jpg")])
    images = [file.read_bytes() for file in random.Random(0).sample(files, len(files))]

    with tempfile.TemporaryDirectory() as scratch:
        library = Library(Settings(data_dir=scratch, database_url=None, storage_url=None))
        runtime = prepare(library, data, options.recipe, images)
        backbone = find_model(library, None).card.backbone
        print(f"{backbone} on {runtime}, {os.process_cpu_count()} cores")
        with running_litserve(library) as url:
            theirs = measure_classifying(url, images, options.seconds)
        with running_server(library) as server:
            ours = measure_classifying(server.url, images, options.seconds)
            p95 = measure_searching(server.url, library, data, images, options.seconds / 2)
            report(ours, theirs, p95)


if __name__ == "__main__":
    main()
