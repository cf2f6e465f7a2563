"""Input past the limits of docs/limits.md, sent to a server whose memory and time are capped."""

import json
import resource
import socket
import zipfile
from http.client import HTTPResponse

import httpx
import psutil
import pytest

from tests.support import TOKEN, finished_job, image_bytes, missing, running_server
from tests.web.oversized import (
    MEGABYTE,
    png_of,
    zip_listing,
    zip_understating,
    zip_unpacking,
    zipped,
)

# What one refusal may cost. CPU time, since the machine may be busy.
SPARE_MB, SPARE_SECONDS = 300, 5
SHEET = "xl/worksheets/sheet1.xml"
ROWS = b"".join(b'<row r="%d"/>' % number for number in range(1, 10_001))
CELLS = b"".join(b'<c r="A%d"/>' % number for number in range(1, 10_001))

# Each is made when its turn comes, with the words of its refusal.
TABLES = {
    "csv rows": (lambda: b"image,contrast\n" + b"a,1\n" * 2_000_001, "2,000,000 rows"),
    "csv columns": (lambda: b"image" + b"," * 39_000_000, "50,000 columns"),
    "csv cells": (lambda: (b"," * 1000 + b"\n") * 40_001, "40,000,000 cells"),
    "xlsx rows": (lambda: zipped({SHEET: ROWS * 201}), "2,000,000 rows"),
    "xlsx columns": (lambda: zipped({SHEET: b"<row>" + CELLS * 30}), "50,000 columns"),
    "xlsx parts": (lambda: zip_listing(1_000_000), "10,000 parts"),
    "xlsx size": (lambda: zip_unpacking(SHEET, b"", b" ", 1025), "1,024 MB when unpacked"),
    "xlsx packing": (lambda: zip_unpacking(SHEET, b"", b"<a/>", 1000), "200 bytes unpacked"),
    "xlsx that lies": (lambda: zip_unpacking(SHEET, b"", b" ", 1000, size=99), "damaged"),
}


@pytest.fixture(scope="module")
def server(tmp_path_factory):
    if not hasattr(resource, "prlimit"):
        missing("prlimit")
    env = {"TEXSENSE_REQUESTS_PER_MINUTE": "3"}
    with running_server(tmp_path_factory.mktemp("data"), env=env) as running:
        # Ordinary work first, so that the caps measure refusals and not imports.
        assert skipped(running.client, {"a.png": image_bytes(0)}) == {}
        yield running


@pytest.fixture
def capped(server):
    pids = [server.process.pid, server.worker_pid()]
    for process in map(psutil.Process, pids):
        memory = process.memory_info().data + SPARE_MB * MEGABYTE
        seconds = round(sum(process.cpu_times()[:2])) + SPARE_SECONDS
        process.rlimit(resource.RLIMIT_DATA, (memory, resource.RLIM_INFINITY))
        process.rlimit(resource.RLIMIT_CPU, (seconds, resource.RLIM_INFINITY))
    yield server.client
    assert server.client.get("/readyz").is_success
    assert server.worker_pid() == pids[1]


def skipped(client, files):
    job = client.post("/textures", files=[("file", each) for each in files.items()]).json()
    return {each["file"]: each["reason"] for each in finished_job(client, job)["result"]["skipped"]}


def refusal(answer):
    assert 400 <= answer.status_code < 500, answer.text
    assert answer.json()["error"]["mend"]
    return answer.json()["error"]["cause"]


def answer_to_unfinished(client, start):
    with socket.create_connection(("127.0.0.1", client.base_url.port), timeout=60) as connection:
        connection.sendall(start.encode())
        (answer := HTTPResponse(connection)).begin()
        return answer.status, json.loads(answer.read())["error"]["cause"]


@pytest.mark.parametrize(
    ("path", "megabytes"),
    [
        *[(path, 4096) for path in ("/textures", "/uploads", "/models/import")],
        *[(path, 256) for path in ("/classify", "/similar", "/estimates")],
        ("/ratings", 257),
        ("/evaluations/tables", 32),
        *[(path, 1) for path in ("/retrieve", "/session", "/participate/a/answers")],
    ],
)
def test_a_body_is_refused_before_it_is_sent(capped, path, megabytes):
    head = f"POST {path} HTTP/1.1\r\nHost: x\r\nAuthorization: Bearer {TOKEN}\r\n"
    head += f"Content-Length: {megabytes * MEGABYTE + 1}\r\n\r\n"
    status, cause = answer_to_unfinished(capped, head)
    assert (status, f"limit of {megabytes} MB" in cause) == (413, True)


def test_a_body_of_no_stated_length_is_not_kept(capped):
    body = iter([b" " * MEGABYTE] * (SPARE_MB + 50))
    answer = capped.post("/session", content=body, headers={"Content-Type": "application/json"})
    assert "limit of 1 MB" in refusal(answer)


def test_headers_without_end(capped):
    head = "GET /healthz HTTP/1.1\r\nX-Long: ".ljust(256 * 1024 + 1, "a")
    status, cause = answer_to_unfinished(capped, head)
    assert (status, "limit of 256 KB" in cause) == (431, True)


def test_json_nested_without_end(capped):
    headers = {"Content-Type": "application/json"}
    for depth in 900, 500_000:
        assert refusal(capped.post("/retrieve", content="[" * depth + "]" * depth, headers=headers))


def test_results_and_batches(capped):
    assert capped.get("/retrieve?k=10000").is_success
    assert capped.post("/retrieve", json={"queries": [{"k": 10_000}] * 5}).is_success
    for url in "/retrieve?k=10001", "/vectors?limit=10001", "/similar?id=1&k=10001":
        assert "10000" in refusal(capped.get(url)).replace(",", "")
    assert "1000" in refusal(capped.post("/retrieve", json={"queries": [{}] * 1001}))
    assert "50,000" in refusal(capped.post("/retrieve", json={"queries": [{"k": 10_000}] * 6}))


@pytest.mark.parametrize(
    ("path", "most", "what"),
    [("/uploads", 1000, "files"), ("/classify", 256, "images"), ("/similar", 1, "file")],
)
def test_files_in_a_request(capped, path, most, what):
    answer = capped.post(path, files=[("file", ("a.png", b"a"))] * (most + 1))
    assert f"limit of {most:,} {what}" in refusal(answer)


@pytest.mark.parametrize("path", ["/similar", "/estimates"])
def test_pixels(capped, path):
    for side in 16_385, 1_000_000:
        answer = capped.post(path, files={"file": ("a.png", png_of(side))})
        assert "pixel limit of 268,435,456" in refusal(answer)


def test_an_import_skips_what_is_too_large_and_keeps_the_rest(capped):
    files = {
        "wide.png": png_of(16_385),
        "many.zip": zip_listing(1_000_000),
        "large.zip": zip_listing(51, size=4_294_000_000),
        "lying.zip": zip_unpacking("lying.png", image_bytes(1), b"\0", 1000, size=99_999),
        "lzma.zip": zipped({"lzma.png": image_bytes(2)}, zipfile.ZIP_LZMA),
        "bzip2.zip": zipped({"bzip2.png": image_bytes(5)}, zipfile.ZIP_BZIP2),
        "zstd.zip": zipped({"zstd.png": image_bytes(6)}, zipfile.ZIP_ZSTANDARD),
        "climbing.zip": zipped({"../../up.png": image_bytes(3), "sound.png": image_bytes(4)}),
    }
    expected = {
        "wide.png": "pixel limit of 268,435,456",
        "many.zip": "limit of 200,000 files",
        "large.zip": "200 GB unpacked",
        "lying.png": "can't be unpacked",
        "lzma.png": "packing method is not read",
        "../../up.png": "leads out of the zip",
    }
    found = skipped(capped, files)
    assert {name: found[name] for name in found if expected[name] not in found[name]} == {}
    assert set(found) == set(expected)
    names = [each["name"] for each in capped.get("/textures").json()["items"]]
    assert sorted(names) == ["a.png", "bzip2.png", "sound.png", "zstd.png"]


@pytest.mark.parametrize("method", [zipfile.ZIP_BZIP2, zipfile.ZIP_ZSTANDARD])
def test_other_packing_that_lies_or_is_damaged(capped, method):
    sound = zipped({"damaged.png": image_bytes(1)}, method)
    start = sound.index(b"damaged.png") + len("damaged.png")
    files = {
        "lying.zip": zip_understating("lying.png", image_bytes(1), method, SPARE_MB + 50),
        "damaged.zip": sound[:start] + b"junk" + sound[start + 4 :],
    }
    found = skipped(capped, files)
    assert "can't be unpacked" in found["lying.png"]
    assert "The file can't be" in found["damaged.png"]


@pytest.mark.parametrize("table", TABLES)
def test_tables(capped, table):
    make, words = TABLES[table]
    assert words in refusal(capped.post("/ratings?group=art", files={"file": ("t.csv", make())}))


def test_a_model_of_a_million_files(capped):
    answer = capped.post("/models/import", files={"file": ("m.texsense", zip_listing(1_000_000))})
    assert "files that no model has" in refusal(answer)


def test_a_stranger_is_held_to_the_rate(capped):
    with httpx.Client(base_url=capped.base_url, headers={"Host": "textures.example"}) as stranger:
        answers = [stranger.post("/session", json={"token": "a guess"}) for _ in range(12)]
    assert [answer.status_code for answer in answers[:3]] == [401] * 3
    refused = next(answer for answer in answers if answer.status_code == 429)
    assert "limit of 3 requests a minute" in refusal(refused)
    assert 1 <= int(refused.headers["retry-after"]) <= 20
