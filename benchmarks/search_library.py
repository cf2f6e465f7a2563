"""Large made-up libraries for search_scale, written straight into the product's tables.

A texture's values are one of the 450 rows of ptd-means.csv plus noise. They are stored as each
group's learned estimates, beside random measures and colours, and 300 textures have ratings.
There are no image files.
"""

import os
import shutil
import tempfile
import zlib
from collections.abc import Callable, Iterable, Iterator
from contextlib import closing, contextmanager
from functools import cached_property
from pathlib import Path

import numpy as np
import psycopg
import sqlalchemy as sa

from tests.postgres import create_database
from tests.support import rate
from texsense.catalog.tables import collections, textures
from texsense.estimates.predictor import Card, Check
from texsense.estimates.prior import PRIOR_ATTRIBUTES
from texsense.estimates.rated import load_rated
from texsense.estimates.staleness import inputs_of, is_up_to_date
from texsense.estimates.tables import estimates, predictors
from texsense.features.measures import COLOUR, MEASURES
from texsense.features.tables import features
from texsense.ratings.groups import list_groups
from texsense.runtime.library import Library
from texsense.runtime.settings import Settings
from texsense.vision.measures import MEASURE_NAMES

# A predictor's columns are in this order.
KEYS = sorted(PRIOR_ATTRIBUTES)
COLLECTIONS, LABELS, RATED = 4, 50, 300
NOISE = 0.5
_PTD_COLUMNS = [0, 1, 2, 3, 8, 5, 6, 7, 4, 9, 10, 11]  # of PRIOR_ATTRIBUTES
_IMPORT_BATCH = 200


class MadeUp:
    """The same for a given size. A texture's id is its row plus 1."""

    def __init__(self, size: int) -> None:
        path = Path(os.environ["TEXSENSE_TEST_DATA"], "ratings/ptd-means.csv")
        means = np.loadtxt(path, delimiter=",", skiprows=1)[:, _PTD_COLUMNS]
        means = means[:, [PRIOR_ATTRIBUTES.index(key) for key in KEYS]]
        rng = np.random.default_rng(size)
        self.size = size
        self.estimates = _noisy(means[rng.integers(len(means), size=size)], rng)
        self.collections = rng.integers(COLLECTIONS, size=size)
        self.labels = rng.integers(LABELS, size=size)
        self.rated = rng.choice(size, RATED, replace=False)
        # By group: art, then non-art.
        self.answers = _noisy(np.stack([self.estimates[self.rated]] * 2), rng).round()

    @cached_property
    def values(self) -> np.ndarray:
        """What a search in the group `all` should see."""
        values = self.estimates.copy(order="F")
        values[self.rated] = self.answers.mean(axis=0)
        return values


def _noisy(values: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    return (values + rng.normal(0, NOISE, values.shape)).clip(1, 9).round(4)


def fill(library: Library, made: MadeUp) -> None:
    rng = np.random.default_rng(0)
    digests = np.frombuffer(rng.bytes(32 * made.size).hex().encode(), "S64")
    with library.database.change() as change:
        if library.database.is_sqlite:
            change.connection.exec_driver_sql("PRAGMA cache_size = -2000000")
        names = [{"id": n + 1, "name": f"c{n}"} for n in range(COLLECTIONS)]
        change.connection.execute(collections.insert(), names)
        listed = zip(made.collections.tolist(), made.labels.tolist(), digests, strict=True)
        alike = "JPEG", 1024, 1024, True, change.revision
        rows = (
            (n, collection + 1, f"l{label}/{n}.jpg", f"l{label}", False, digest.decode(), *alike)
            for n, (collection, label, digest) in enumerate(listed, 1)
        )
        _copy(change.connection, textures, rows)
        _copy(change.connection, features, _features(digests, rng))
    for group, answers in zip(("art", "non-art"), made.answers.tolist(), strict=True):
        by_texture = zip(made.rated.tolist(), answers, strict=True)
        cells = [
            (row + 1, *cell) for row, own in by_texture for cell in zip(KEYS, own, strict=True)
        ]
        rate(library, [(group, "simulated", *cell) for cell in cells])
    _store_estimates(library, made, digests, rng)
    assert is_up_to_date(library)


def _features(digests: np.ndarray, rng: np.random.Generator) -> Iterable[tuple]:
    """In the order that an import writes them, which decides where they lie on the disk."""
    for start in range(0, len(digests), _IMPORT_BATCH):
        batch = sorted(digest.decode() for digest in digests[start : start + _IMPORT_BATCH])
        for key, width in {MEASURES: len(MEASURE_NAMES), COLOUR: 22}.items():
            vectors = map(bytes, rng.random((len(batch), width), np.float32) ** 8)
            for digest, vector in zip(batch, vectors, strict=True):
                yield key, digest, vector, zlib.crc32(vector)


def _store_estimates(
    library: Library, made: MadeUp, digests: np.ndarray, rng: np.random.Generator
) -> None:
    card = Card(checks=dict.fromkeys(KEYS, Check(choice="process", rated_textures=RATED)))
    order = digests.argsort()  # as a refit writes them
    in_order = [digest.decode() for digest in digests[order]]
    with library.database.change() as change:
        connection = change.connection
        for group in list_groups(connection):
            rated = load_rated(connection, group.key)
            inputs = inputs_of(connection, library.settings, group, rated)
            record = {"group_key": group.key, "inputs": inputs, "card": card.model_dump()}
            connection.execute(predictors.insert().values(record))
            values = made.estimates if group.key == "all" else _noisy(made.estimates, rng)
            vectors = np.hstack([values, rng.uniform(0.5, 2, values.shape)]).astype("<f4")[order]
            rows = ((group.key, d, v.tobytes()) for d, v in zip(in_order, vectors, strict=True))
            _copy(connection, estimates, rows)


def _copy(connection: sa.Connection, table: sa.Table, rows: Iterable[tuple]) -> None:
    cursor, columns = connection.connection.cursor(), ", ".join(table.c.keys())
    if connection.dialect.name == "sqlite":
        marks = ", ".join("?" * len(table.c))
        cursor.executemany(f"INSERT INTO {table.name} ({columns}) VALUES ({marks})", rows)
        return
    with cursor.copy(f"COPY {table.name} ({columns}) FROM STDIN") as copy:
        for row in rows:
            copy.write_row(row)
    cursor.execute(f"ANALYZE {table.name}")


@contextmanager
def sqlite_library(folder: Path, made: MadeUp) -> Iterator[Library]:
    """A copy to use up. The original is built on first use, and stays in the folder."""
    kept = folder / f"sqlite-{made.size}"
    with tempfile.TemporaryDirectory(dir=folder) as scratch:
        if not kept.exists():
            with closing(_opened(Path(scratch, "draft"))) as library:
                fill(library, made)
            library.settings.data_dir.rename(kept)
        shutil.copytree(kept, Path(scratch, "copy"))
        os.sync()
        with closing(_opened(Path(scratch, "copy"))) as library:
            yield library


@contextmanager
def postgres_library(server: str, made: MadeUp) -> Iterator[Library]:
    """As sqlite_library. The original stays on the server."""

    def build(url: str) -> None:
        with closing(_opened(Path(scratch), url)) as library:
            fill(library, made)
        _run(url, "VACUUM ANALYZE")

    kept, copy = f"texsense_scale_{made.size}", f"texsense_scale_copy_{os.getpid()}"
    with tempfile.TemporaryDirectory() as scratch:
        kept_database(server, kept, build)
        _run(f"{server}/postgres", f"CREATE DATABASE {copy} TEMPLATE {kept} STRATEGY FILE_COPY")
        try:
            with closing(_opened(Path(scratch), f"{server}/{copy}")) as library:
                yield library
        finally:
            _run(f"{server}/postgres", f"DROP DATABASE {copy} WITH (FORCE)")


def kept_database(server: str, name: str, build: Callable[[str], None]) -> str:
    admin, draft = f"{server}/postgres", f"{name}_draft"
    if not _run(admin, f"SELECT FROM pg_database WHERE datname = '{name}'"):
        _run(admin, f"DROP DATABASE IF EXISTS {draft}")
        build(create_database(server, draft))
        _run(admin, f"ALTER DATABASE {draft} RENAME TO {name}")
    return f"{server}/{name}"


def _opened(data_dir: Path, url: str | None = None) -> Library:
    return Library(Settings(data_dir=data_dir, database_url=url, estimate_features="measures"))


def _run(url: str, statement: str) -> int:
    with psycopg.connect(url, autocommit=True) as connection:
        return connection.execute(statement).rowcount
