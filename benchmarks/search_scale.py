"""Times searching, loading and starting on large libraries, and prints docs/search.md's table.

python -m benchmarks.search_scale FOLDER --postgres postgresql://USER@127.0.0.1:PORT

The server needs pgvector. Libraries are built on first use, and kept in FOLDER and on the server.
"""

import argparse
import json
import re
import sys
import threading
import time
from collections import defaultdict
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager, redirect_stdout
from functools import partial
from http.client import HTTPConnection
from pathlib import Path
from typing import NamedTuple
from urllib.parse import urlencode

import faiss
import numpy as np
from threadpoolctl import threadpool_limits

from benchmarks.measuring import cost_of_command
from benchmarks.search_library import KEYS, MadeUp, kept_database, postgres_library, sqlite_library
from benchmarks.search_rival import fill_rival, running_rival
from tests.support import rate, running_server, wait_for
from texsense.catalog.browse import get_texture
from texsense.estimates.records import get_record
from texsense.estimates.tables import estimates, predictors
from texsense.runtime.library import Library
from texsense.search.nearest import nearest
from texsense.search.query import Query
from texsense.search.searcher import Searcher

K, QUERIES, LEAST_CONTRAST = 20, 21, 3
FILTERS = [("collection", "c0"), ("collection", "c1"), ("min.contrast", LEAST_CONTRAST), ("k", K)]
OTHER_ROUTES = {
    "The last page of a search": "/retrieve?contrast=8&roughness=2&regularity=7&offset={last}",
    "`/map`": "/map",
    "`/scales`": "/scales",
    "The last page of `/textures`": "/textures?limit=20&offset={last}",
}

Row = tuple[str, str]


class Ask(NamedTuple):
    keys: list[str]
    targets: np.ndarray
    weights: np.ndarray

    @property
    def path(self) -> str:
        names = [*self.keys, *(f"weight.{key}" for key in self.keys)]
        pairs = zip(names, [*self.targets.tolist(), *self.weights.tolist()], strict=True)
        return f"/retrieve?{urlencode([*pairs, *FILTERS])}"

    def brute_force(self, made: MadeUp, spans: np.ndarray) -> list[int]:
        squares = np.zeros(made.size)
        for key, target, weight in zip(*self, strict=True):
            column = KEYS.index(key)
            squares += weight * ((made.values[:, column] - target) / spans[column]) ** 2
        passes = (made.collections < 2) & (made.values[:, KEYS.index("contrast")] >= LEAST_CONTRAST)
        rows = np.flatnonzero(passes & (squares <= np.partition(squares[passes], K)[K]))
        return (rows[squares[rows].argsort(kind="stable")[:K]] + 1).tolist()


def questions(made: MadeUp) -> dict[str, list[Ask]]:
    rng = np.random.default_rng(1)

    def ask(named: int, *, like_a_texture: bool = False) -> Ask:
        columns = np.sort(rng.choice(len(KEYS), named, replace=False))
        near = (made.values[rng.integers(made.size)] + rng.normal(0, 0.5, len(KEYS))).clip(1, 9)
        targets = near[columns] if like_a_texture else rng.uniform(1, 9, named)
        return Ask([KEYS[c] for c in columns], targets, rng.uniform(0.5, 3, named))

    return {
        "3 attributes": [ask(3) for _ in range(QUERIES)],
        "12, near a texture": [ask(12, like_a_texture=True) for _ in range(QUERIES)],
        "12, anywhere": [ask(12) for _ in range(QUERIES)],
    }


class Caller:
    """http.client adds far less time of its own than httpx does."""

    def __init__(self, url: str) -> None:
        self._address = url.removeprefix("http://")

    def each(self, paths: Iterator[str] | list[str]) -> Iterator[tuple[float, bytes]]:
        """Seconds and the body for each path, over one connection."""
        connection = HTTPConnection(self._address)
        try:
            for path in paths:
                started = time.perf_counter()
                connection.request("GET", path)
                response = connection.getresponse()
                body = response.read()
                assert response.status == 200, body
                yield time.perf_counter() - started, body
        finally:
            connection.close()

    def get(self, path: str) -> dict:
        return json.loads(next(self.each([path]))[1])

    def searches(self, asks: list[Ask]) -> tuple[float, list[list[int]]]:
        """The median milliseconds after a warm-up, and the ids that each found."""
        answers = list(self.each([ask.path for ask in asks[:6] + asks]))[-len(asks) :]
        ids = [[hit["id"] for hit in json.loads(body)["results"]] for _, body in answers]
        return 1000 * float(np.median([seconds for seconds, _ in answers])), ids


def median_ms(works: list[Callable[[], object]]) -> float:
    seconds = []
    for work in works[:1] + works:
        started = time.perf_counter()
        work()
        seconds.append(time.perf_counter() - started)
    return 1000 * float(np.median(seconds[1:]))


def in_process(library: Library, made: MadeUp, asks: dict[str, list[Ask]]) -> Iterator[Row]:
    index = faiss.IndexFlatL2(len(KEYS))
    index.add(made.values.astype(np.float32))
    probes = [ask.targets[None].astype(np.float32) for ask in asks["12, anywhere"]]
    bare = median_ms([partial(index.search, probe, K) for probe in probes])
    yield "Bare faiss, with no weights, ms", f"{bare:.2f}"
    searcher = Searcher(library)
    with searcher.select(Query()) as (_, space, everything):
        for kind, own in asks.items():
            named = [([space.keys.index(key) for key in keys], *rest) for keys, *rest in own]
            ours = median_ms([partial(nearest, space, *each, everything, K) for each in named])
            yield f"Ranking {kind}, ms (x faiss)", f"{ours:.2f} ({ours / bare:.2f})"
    near = [
        dict(zip(KEYS, ask.targets.tolist(), strict=True)) for ask in asks["12, near a texture"]
    ]
    ours = median_ms([partial(searcher.search, Query(values=values)) for values in near])
    yield (
        "A whole answer for 12, with the database, ms (x faiss)",
        f"{ours:.2f} ({ours / bare:.2f})",
    )


@contextmanager
def searching_meanwhile(caller: Caller, ask: Ask) -> Iterator[list[float]]:
    done, seconds = threading.Event(), []

    def search() -> None:
        for taken, _ in caller.each(ask.path for _ in iter(partial(done.wait, 0.01), True)):
            seconds.append(taken)

    thread = threading.Thread(target=search)
    thread.start()
    try:
        yield seconds
    finally:
        done.set()
        thread.join()


def until_it_shows(caller: Caller, ask: Ask, what: str, id: int, change: Callable[[], None]) -> Row:
    """`change` gives the texture a contrast of 9."""
    with searching_meanwhile(caller, ask) as seconds:
        started = time.perf_counter()
        change()
        wait_for(
            lambda: caller.get(f"/vectors?id={id}")["items"][0]["values"]["contrast"] == 9, 600
        )
        taken = time.perf_counter() - started
    return f"{what}, s (slowest search meanwhile)", f"{taken:.2f} ({max(seconds):.3f})"


def end_a_refit(library: Library, texture_id: int) -> None:
    """Leaves a new record, as a refit does, but rewrites only one of the estimates."""
    digest, nines = get_texture(library, texture_id).digest, np.full(2 * len(KEYS), 9, "<f4")
    with library.database.change() as change:
        card = get_record(change.connection, "all").card.model_dump() | {"features": "measures"}
        change.connection.execute(predictors.update().filter_by(group_key="all").values(card=card))
        own = estimates.update().filter_by(group_key="all", digest=digest)
        change.connection.execute(own.values(vector=nines.tobytes()))


def over_http(
    library: Library, made: MadeUp, asks: dict[str, list[Ask]], rival: dict, right: dict
) -> Iterator[Row]:
    started = time.perf_counter()
    with redirect_stdout(sys.stderr), running_server(library, fresh=True) as server:
        yield "From the start to `/readyz`, s", f"{time.perf_counter() - started:.2f}"

        def peak() -> str:
            status = Path(f"/proc/{server.process.pid}/status").read_text()
            return f"{int(re.findall(r'VmHWM:(.*)kB', status)[0]) * 1024 / 1e6:.0f}"

        caller = Caller(server.url)
        wait_for(lambda: "texsense_workers 1" in server.client.get("/metrics").text)
        for kind, own in asks.items():
            ours, ids = caller.searches(own)
            assert ids == right[kind], "Texsense differs from brute force"
            yield f"`/retrieve` {kind}: pgvector, ms", f"{rival[kind]:.1f}"
            yield f"`/retrieve` {kind}, ms (x faster)", f"{ours:.2f} ({rival[kind] / ours:.1f})"
        for name, path in OTHER_ROUTES.items():
            taken = [seconds for seconds, _ in caller.each([path.format(last=made.size - K)] * 3)]
            yield f"{name}, ms", f"{1000 * np.median(taken):.0f}"
        yield "Peak memory with one group, MB", peak()
        for group in ("art", "non-art"):
            caller.get(f"/vectors?limit=1&group={group}")
        low = made.values[:, KEYS.index("contrast")] < 8
        first, second = (np.setdiff1d(np.flatnonzero(low), made.rated)[:2] + 1).tolist()
        shows = partial(until_it_shows, caller, asks["3 attributes"][0])
        yield shows("A refit's estimates show", first, partial(end_a_refit, library, first))
        rating = [("art", "simulated", second, "contrast", 9)]
        yield shows("A new rating shows", second, partial(rate, library, rating))
        yield "Peak memory with three groups and a refit, MB", peak()


def commands(library: Library, made: MadeUp) -> Iterator[Row]:
    for args in (["--help"], ["search", "contrast=8"]):
        runs = 3 if made.size <= 100_000 else 1
        seconds = np.median([cost_of_command(library, *args).seconds for _ in range(runs)])
        yield f"`texsense {args[0]}`, s", f"{seconds:.2f}"


def measure(size: int, options: argparse.Namespace) -> Iterator[tuple[str, Row]]:
    made, rival = MadeUp(size), {}
    asks, spans = questions(made), np.ptp(made.values, axis=0)
    right = {kind: [ask.brute_force(made, spans) for ask in own] for kind, own in asks.items()}
    build = partial(fill_rival, keys=KEYS, values=made.values, collections=made.collections)
    with running_rival(kept_database(options.postgres, f"texsense_rival_{size}", build)) as url:
        for kind, own in asks.items():
            rival[kind], ids = Caller(url).searches(own)
            # It computes in float32, which can swap two that nearly tie.
            assert np.mean(np.equal(ids, right[kind])) > 0.95, "pgvector differs from brute force"
    for database in options.databases:
        with ExitStack() as stack:
            if database == "SQLite":
                library = stack.enter_context(sqlite_library(options.folder, made))
                parts = [commands(library, made), in_process(library, made, asks)]
            else:
                library, parts = stack.enter_context(postgres_library(options.postgres, made)), []
            for part in [*parts, over_http(library, made, asks, rival, right)]:
                yield from ((f"{size:,}, {database}", row) for row in part)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--postgres", required=True, metavar="URL")
    parser.add_argument("--sizes", type=int, nargs="+", default=[10_000, 100_000, 1_000_000])
    both = ["SQLite", "PostgreSQL"]
    parser.add_argument("--databases", nargs="+", choices=both, default=both)
    options = parser.parse_args()
    options.folder.mkdir(parents=True, exist_ok=True)
    table: dict[str, dict[str, str]] = defaultdict(dict)
    for size in options.sizes:
        for column, (name, figure) in measure(size, options):
            print(f"{column}: {name}: {figure}", file=sys.stderr)
            table[name][column] = figure
    columns = list(dict.fromkeys(column for row in table.values() for column in row))
    print(f"| | {' | '.join(columns)} |\n{'|---' * (len(columns) + 1)}|")
    for name, row in table.items():
        print(f"| {name} | {' | '.join(row.get(column, '') for column in columns)} |")


if __name__ == "__main__":
    with threadpool_limits(1):
        main()
