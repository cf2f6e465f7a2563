"""Times `texsense import` beside a plain script that does the same work, and the demo's start.

python -m benchmarks.import_speed [number of 1024 px JPEGs]
"""

import hashlib
import os
import shutil
import sys
import tempfile
import time
from collections.abc import Callable
from pathlib import Path

from PIL import Image

from tests.support import run_cli, running_server, wait_for
from texsense.vision.measures import measure


def make_folder(folder: Path, count: int) -> None:
    """Real photographs, made distinct by bytes after the end of the image."""
    photos = sorted(Path(os.environ["TEXSENSE_TEST_DATA"], "polyhaven").rglob("*.jpg"))
    folder.mkdir()
    for number in range(count):
        content = photos[number % len(photos)].read_bytes()
        (folder / f"{number}.jpg").write_bytes(content + str(number).encode())


def plain_script(folder: Path, out: Path) -> None:
    """Copies, makes thumbnails and takes the same measures, but keeps no database."""
    out.mkdir()
    for path in folder.iterdir():
        digest = hashlib.sha256(path.read_bytes()).hexdigest()
        shutil.copy(path, out / digest)
        image = Image.open(path).convert("RGB")
        measure(image)
        image.thumbnail((384, 384))
        image.save(out / f"{digest}.jpg", quality=85)


def start_demo(data: Path) -> None:
    started = time.perf_counter()
    with running_server(data, args=("demo", "--no-train")) as server:
        for count in (1, 600):
            wait_for(lambda: server.client.get("/retrieve?k=1").json()["total"] >= count)  # noqa: B023
            print(
                f"demo, {count} or more textures searchable: {time.perf_counter() - started:.1f} s"
            )


def seconds(work: Callable[[], object]) -> float:
    started = time.perf_counter()
    work()
    return time.perf_counter() - started


def main(count: int) -> None:
    with tempfile.TemporaryDirectory() as scratch:
        folder, data = Path(scratch, "photos"), Path(scratch, "data")
        make_folder(folder, count)
        plain = seconds(lambda: plain_script(folder, Path(scratch, "plain")))
        first = seconds(lambda: run_cli(data, "import", folder))
        print(f"plain script: {plain:.1f} s for {count} files")
        print(f"texsense import: {first:.1f} s, {plain / first:.2f}x")
        print(f"again, nothing new: {seconds(lambda: run_cli(data, 'import', folder)):.2f} s")
        print(f"texsense search: {seconds(lambda: run_cli(data, 'search', 'contrast=8')):.2f} s")
        print(f"texsense --help: {seconds(lambda: run_cli(data, '--help')):.2f} s")
        start_demo(Path(scratch, "demo"))


if __name__ == "__main__":
    main(int(sys.argv[1]) if len(sys.argv) > 1 else 2000)
