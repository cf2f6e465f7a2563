"""pgvector's exact scan behind a minimal FastAPI route, which search_scale compares with.

It is given every advantage: a table of its own with plain columns for the filters, bounds that
are known ahead, one open connection, and answers with no values, counts or judgement of the fit.
"""

import os
import socket
import subprocess
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache

import numpy as np
import psycopg
from fastapi import FastAPI, Request
from fastapi.responses import JSONResponse

KEYS_AND_SPANS = "SELECT key, span FROM attributes ORDER BY key"
SEARCH = """
    SELECT id, name, embedding * %(scales)s::vector <-> %(target)s::vector AS distance FROM items
    WHERE collection = ANY(%(collections)s) AND contrast >= %(contrast)s
    ORDER BY distance, id LIMIT %(k)s
"""

app = FastAPI()


@cache
def _database() -> tuple[psycopg.Connection, dict[str, float]]:
    connection = psycopg.connect(os.environ["RIVAL_DATABASE"], autocommit=True)
    connection.execute("SET jit = off")
    return connection, dict(connection.execute(KEYS_AND_SPANS).fetchall())


@app.get("/retrieve")
async def retrieve(request: Request) -> JSONResponse:
    (connection, spans), asked = _database(), request.query_params
    scales = [float(asked.get(f"weight.{key}", 0)) ** 0.5 / span for key, span in spans.items()]
    target = [scale * float(asked.get(key, 0)) for key, scale in zip(spans, scales, strict=True)]
    parameters = {
        "scales": str(scales),
        "target": str(target),
        "collections": asked.getlist("collection"),
        "contrast": float(asked["min.contrast"]),
        "k": int(asked["k"]),
    }
    rows = connection.execute(SEARCH, parameters).fetchall()
    return JSONResponse({"results": [{"id": n, "name": s, "distance": d} for n, s, d in rows]})


def fill_rival(url: str, keys: list[str], values: np.ndarray, collections: np.ndarray) -> None:
    with psycopg.connect(url, autocommit=True) as connection:
        connection.execute(
            "CREATE EXTENSION vector; CREATE TABLE attributes (key text, span float8); CREATE TABLE"
            " items (id int, name text, collection text, contrast float8, embedding vector)"
        )
        for pair in zip(keys, np.ptp(values, axis=0).tolist(), strict=True):
            connection.execute("INSERT INTO attributes VALUES (%s, %s)", pair)
        contrast = keys.index("contrast")
        with connection.cursor().copy("COPY items FROM STDIN") as copy:
            for n, (row, collection) in enumerate(zip(values, collections, strict=True), 1):
                own = row.tolist()
                copy.write_row((n, f"{n}.jpg", f"c{collection}", own[contrast], str(own)))
        connection.execute("VACUUM ANALYZE")


@contextmanager
def running_rival(url: str) -> Iterator[str]:
    with socket.create_server(("127.0.0.1", 0)) as listener:
        listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        command = [sys.executable, "-m", "uvicorn", f"{__name__}:app", "--log-level", "error"]
        command += ["--fd", str(listener.fileno())]
        environment = os.environ | {"RIVAL_DATABASE": url}
        with subprocess.Popen(command, env=environment, pass_fds=[listener.fileno()]) as process:
            try:
                yield f"http://127.0.0.1:{listener.getsockname()[1]}"
            finally:
                process.terminate()
