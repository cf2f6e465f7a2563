"""Many participants at once on a real server, while a researcher watches the dashboard.

    python -m benchmarks.study_load [--database postgresql] [--participants 200] [--seconds 40]

Everyone starts within the same second or so, then answers at a human pace and fetches the next
image as the page does. Some answers are sent twice and some are undone. Afterwards the database
must hold exactly the answers that were acknowledged. The throwaway PostgreSQL runs without fsync.
"""

import argparse
import asyncio
import json
import random
import tempfile
import time
import uuid
from collections import Counter, defaultdict
from contextlib import ExitStack
from pathlib import Path
from urllib.parse import urlsplit

import numpy as np
import sqlalchemy as sa

from tests.postgres import running_postgres
from tests.support import TOKEN, import_path, running_server, write_images
from texsense.ratings.tables import ratings
from texsense.runtime.jobs.records import list_jobs
from texsense.runtime.library import Library
from texsense.runtime.settings import Settings
from texsense.studies.tables import study_answers, study_participants

_RESENT, _UNDONE = 0.05, 0.03
_SECONDS_BETWEEN_POLLS = 4


class Browser:
    """Bare HTTP/1.1, since a full client would take more of the machine than the server does."""

    def __init__(self, url, timings, headers=""):
        self._address, self._timings, self._headers = urlsplit(url), timings, headers
        self._reader = self._writer = None
        self._used_at = 0

    async def call(self, kind, path, body=None):
        sent = time.perf_counter()
        if sent - self._used_at > 4:  # the server drops a connection after 5 idle seconds
            self.close()
            address = self._address
            self._reader, self._writer = await asyncio.open_connection(
                address.hostname, address.port
            )
        content = b"" if body is None else json.dumps(body).encode()
        self._writer.write(
            f"{'POST' if content else 'GET'} {path} HTTP/1.1\r\nHost: localhost\r\n{self._headers}"
            f"Content-Type: application/json\r\nContent-Length: {len(content)}\r\n\r\n".encode()
            + content
        )
        head = (await self._reader.readuntil(b"\r\n\r\n")).lower()
        reply = await self._reader.readexactly(int(head.split(b"content-length:")[1].split()[0]))
        self._used_at = time.perf_counter()
        self._timings[kind].append(self._used_at - sent)
        assert head.split()[1] == b"200", reply
        return json.loads(reply) if b"application/json" in head else reply

    def close(self):
        if self._writer:
            self._writer.close()


async def take_part(browser, number, link, everyone, options):
    """The rater, and the answers that stand by the server's word."""
    rng = random.Random(number)
    await asyncio.sleep(rng.random())
    start = {"consent": True, "visitor": uuid.uuid4().hex, "group": ("art", "non-art")[number % 2]}
    session = await browser.call("start", f"{link}/start", start)
    await everyone.wait()  # people read the instructions meanwhile
    path, trials = f"/participate/{session['key']}/answers", session["trials"]
    standing, fetched = [], set()
    end = time.perf_counter() + options.seconds
    await asyncio.sleep(rng.uniform(0, options.pace))
    while time.perf_counter() < end and len(standing) < len(trials):
        if (image := trials[len(standing)]["image"]) not in fetched:
            fetched.add(image)
            await browser.call("image", image)
        if standing and rng.random() < _UNDONE:
            action = {"undo": standing.pop()["id"]}
        else:
            action = {"id": uuid.uuid4().hex, "trial": len(standing), "value": rng.randint(1, 9)}
            standing.append(action)
        for expected in ("stored", "repeated")[: 1 + (rng.random() < _RESENT)]:
            saved = await browser.call("answer", path, {"actions": [action]})
            assert saved["outcomes"] == [expected], saved
        await asyncio.sleep(options.pace * rng.uniform(0.5, 1.5))
    browser.close()
    return session["rater"], standing


async def watch(browser, study):
    while True:
        await browser.call("dashboard", f"/studies/{study['id']}/dashboard")
        await asyncio.sleep(_SECONDS_BETWEEN_POLLS)


async def run_class(url, study, options):
    timings, everyone = defaultdict(list), asyncio.Barrier(options.participants)
    researcher = Browser(url, timings, f"Authorization: Bearer {TOKEN}\r\n")
    async with asyncio.TaskGroup() as tasks:
        watching = tasks.create_task(watch(researcher, study))
        results = await asyncio.gather(
            *(
                take_part(Browser(url, timings), number, study["open_link"], everyone, options)
                for number in range(options.participants)
            )
        )
        watching.cancel()
    return dict(results), timings


def check_stored(library, acknowledged):
    given = [(rater, each) for rater, answers in acknowledged.items() for each in answers]
    answers = sa.select(study_participants.c.rater, *study_answers.c["client_id", "trial", "value"])
    with library.database.read() as connection:
        stored = connection.execute(
            answers.join(study_answers).where(~study_answers.c.undone)
        ).all()
        rated = connection.execute(sa.select(ratings.c.rater, ratings.c.value)).all()
    assert Counter(map(tuple, stored)) == Counter((rater, *a.values()) for rater, a in given)
    assert Counter(map(tuple, rated)) == Counter((rater, a["value"]) for rater, a in given)
    return len(given)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--database", choices=["sqlite", "postgresql"], default="sqlite")
    parser.add_argument("--participants", type=int, default=200)
    parser.add_argument("--seconds", type=float, default=40)
    parser.add_argument("--pace", type=float, default=2, help="Mean seconds between answers.")
    parser.add_argument("--textures", type=int, default=340)
    options = parser.parse_args()
    with ExitStack() as stack:
        folder = Path(stack.enter_context(tempfile.TemporaryDirectory()))
        url = None
        if options.database == "postgresql":
            url = f"{stack.enter_context(running_postgres())}/postgres"
        library = Library(Settings(data_dir=folder / "data", database_url=url))
        stack.callback(library.close)
        names = [f"{number}.png" for number in range(options.textures)]
        import_path(library, write_images(folder / "textures", names))
        server = stack.enter_context(running_server(library))
        study = server.client.post("/studies", json={"name": "load"}).raise_for_status().json()
        server.client.post(f"/studies/{study['id']}/open").raise_for_status()
        dashboard = f"/studies/{study['id']}/dashboard"
        server.client.get(dashboard).raise_for_status()  # it answers once the worker is up
        acknowledged, timings = asyncio.run(run_class(server.url, study, options))
        refits = len(list_jobs(library, kind="estimate"))
        stored = check_stored(library, acknowledged)
        coverage = server.client.get(dashboard).json()["coverage"]
    loads = [[each["done"] + each["held"] for each in group["sets"]] for group in coverage]
    print(f"{options.database}: {options.participants} participants, {options.pace:g} s a trial")
    print(f"All {stored} acknowledged answers are stored exactly once. Refits: {refits}.")
    print(f"A group's sets differ by at most {max(map(np.ptp, loads))} raters.")
    for kind, seconds in timings.items():
        p50, p95, worst = 1000 * np.percentile(seconds, [50, 95, 100])
        print(
            f"{kind:10} {len(seconds):6} calls  p50 {p50:6.1f}  p95 {p95:6.1f}  max {worst:6.1f} ms"
        )


if __name__ == "__main__":
    main()
