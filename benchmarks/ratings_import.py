"""Times a ratings import, its repeat, its export and its undo, on random answers and SQLite.

python -m benchmarks.ratings_import 100000 1000000
"""

import resource
import sys
import tempfile
import time
from pathlib import Path

import numpy as np

from tests.support import import_path, write_images
from texsense.ratings.attributes import list_attributes
from texsense.ratings.exporting import export_to_path
from texsense.ratings.history import undo_import
from texsense.ratings.importing import import_ratings
from texsense.ratings.options import ImportOptions
from texsense.runtime.library import Library
from texsense.runtime.settings import Settings

IMAGES = [f"{number:03}.png" for number in range(200)]


def measure(folder: Path, answers: int) -> None:
    library = Library(Settings(data_dir=folder / "library", database_url=None, storage_url=None))
    import_path(library, write_images(folder / "images", IMAGES))
    with library.database.read() as connection:
        keys = [attribute.key for attribute in list_attributes(connection)][:10]
    grid = np.random.default_rng(0).integers(1, 10, (answers // len(keys), len(keys)))
    path = folder / "wide.csv"
    with path.open("w") as file:
        print("rater,image", *keys, sep=",", file=file)
        for row, values in enumerate(grid):
            rater, image = divmod(row, len(IMAGES))
            print(f"r{rater}", IMAGES[image], *values, sep=",", file=file)

    def load() -> None:
        with path.open("rb") as file:
            import_ratings(library, file, path.name, ImportOptions(group="art"))

    steps = {
        "import": load,
        "repeat": load,
        "export": lambda: export_to_path(library, folder / "export.csv"),
        "undo": lambda: undo_import(library, 1),
    }
    for name, step in steps.items():
        started = time.process_time()
        step()
        seconds = time.process_time() - started
        peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024
        print(f"{answers:>9,} answers  {name:6} {seconds:5.1f} s of CPU  peak {peak:.0f} MB")


if __name__ == "__main__":
    for size in sys.argv[1:]:
        with tempfile.TemporaryDirectory() as scratch:
            measure(Path(scratch), int(size))
