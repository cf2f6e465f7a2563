"""Times `texsense import` of 1024 px JPEGs beside a plain script, and at larger sizes.

python -m benchmarks.import_speed [--files 2000] [--growth 5000 50000]
"""

import argparse
import hashlib
import os
import shutil
import tempfile
import time
from pathlib import Path

import numpy as np
from PIL import Image

from benchmarks.measuring import cost_of_command
from tests.support import cli_json
from texsense.estimates.prior import prior_values
from texsense.vision.colour import colour_features
from texsense.vision.measures import measure


def make_folder(folder: Path, count: int) -> None:
    """Real photographs, made distinct by bytes after the end of the image."""
    paths = sorted(Path(os.environ["TEXSENSE_TEST_DATA"], "polyhaven").rglob("*.jpg"))
    photos = [path.read_bytes() for path in paths]
    folder.mkdir()
    for number in range(count):
        (folder / f"{number}.jpg").write_bytes(photos[number % len(photos)] + str(number).encode())
    os.sync()


def plain_script(folder: Path, out: Path) -> float:
    """Copies, makes thumbnails and estimates, but keeps no database. Returns its seconds.

    It borrows Texsense's measures, since scikit-image has no such set, and its parts are slower.
    """
    started = time.perf_counter()
    out.mkdir()
    measures, colours = [], []
    for path in folder.iterdir():
        digest = hashlib.sha256(path.read_bytes()).hexdigest()
        shutil.copy(path, out / digest)
        image = Image.open(path).convert("RGB")
        measures.append(measure(image))
        colours.append(colour_features(image))
        image.thumbnail((384, 384))
        image.save(out / f"{digest}.jpg", quality=85)
    np.savez(out / "index.npz", values=prior_values(np.array(measures)), colours=colours)
    return time.perf_counter() - started


def time_import(count: int, *, beside_plain: bool) -> None:
    with tempfile.TemporaryDirectory() as scratch:
        folder, data = Path(scratch, "photos"), Path(scratch, "data")
        make_folder(folder, count)
        cost = cost_of_command(data, "import", folder)
        assert cli_json(data, "search", "contrast=8")["total"] == count
        each = 1000 * cost.seconds / count
        print(f"{count} files: {cost.seconds:.1f} s, {each:.1f} ms each, {cost.megabytes:.0f} MB")
        print(f"  again, nothing new: {cost_of_command(data, 'import', folder).seconds:.1f} s")
        if beside_plain:
            plain = plain_script(folder, Path(scratch, "plain"))
            print(f"  plain script: {plain:.1f} s, so {plain / cost.seconds:.2f}x")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--files", type=int, default=2000, help="Beside the plain script.")
    parser.add_argument("--growth", type=int, nargs="*", default=[], help="Texsense alone.")
    options = parser.parse_args()
    time_import(options.files, beside_plain=True)
    for count in options.growth:
        time_import(count, beside_plain=False)


if __name__ == "__main__":
    main()
