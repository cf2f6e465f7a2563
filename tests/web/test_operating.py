"""Metrics, logs, the rate limit, and answers while the database or the disk fails."""

import errno
import json
import logging
import socket

import psycopg
import pytest
import sqlalchemy as sa
from fastapi import HTTPException
from fastapi.testclient import TestClient
from prometheus_client.parser import text_string_to_metric_families

from tests.support import TOKEN, image_bytes, running_server, wait_for
from texsense.runtime.jobs.records import JobRequest, create_job
from texsense.runtime.library import Library
from texsense.runtime.logs import Lines
from texsense.runtime.settings import Settings
from texsense.web.app import create_app
from texsense.web.rate import RateLimit

OWNER = {"Authorization": f"Bearer {TOKEN}"}
ADDRESS = "203.0.113.7"


@pytest.fixture
def owner(app):
    return TestClient(app, headers=OWNER, client=(ADDRESS, 1))


@pytest.fixture
def log(caplog):
    caplog.set_level(logging.INFO, "texsense")
    caplog.handler.setFormatter(Lines(as_json=True))
    return caplog


def samples(client):
    families = text_string_to_metric_families(client.get("/metrics").text)
    return {(s.name, *sorted(s.labels.values())): s.value for f in families for s in f.samples}


def test_metrics_count_by_template_and_show_the_queue(app, owner):
    for number in (101, 102, 103):
        owner.get(f"/textures/{number}")
        owner.request(f"M{number}", f"/nothing/{number}")
        create_job(app.state.library, JobRequest(kind="import", title="", params={}))
    found = samples(owner)
    assert found["texsense_http_requests_total", "/textures/{id}", "404", "GET"] == 3
    assert found["texsense_http_requests_total", "404", "other", "other"] == 3
    assert found["texsense_http_request_duration_seconds_count", "/textures/{id}", "GET"] == 3
    assert found["texsense_jobs", "import", "queued"] == found["texsense_job_queue_depth",] == 3
    assert "101" not in str(list(found))


def test_the_log_has_request_ids_and_no_secret_even_in_a_fault(owner, log, monkeypatch):
    def fail(_library, key):
        stored = sa.exc.IntegrityError("INSERT ?", ["an answer".upper()], Exception("no"))
        raise KeyError(key) from stored

    monkeypatch.setattr("texsense.web.routes.participate.show_session", fail)
    owner.get(f"/signin?token={TOKEN}", headers={"X-Request-ID": "from-a-proxy"})
    fault = owner.get("/participate/the-links-key/session", headers={"X-Request-ID": "not sound"})
    first, *_, last = map(json.loads, log.text.splitlines())
    assert (first["request_id"], first["route"], first["status"]) == (
        "from-a-proxy",
        "/signin",
        303,
    )
    assert (last["route"], last["level"]) == ("/participate/{key}/session", "error")
    assert last["request_id"] == fault.headers["x-request-id"] != "not sound"
    assert last["request_id"] in fault.json()["error"]["mend"]
    assert "KeyError: '[secret]'" in last["error"]
    assert not [s for s in (TOKEN, "the-links-key", ADDRESS, "AN ANSWER") if s in log.text]


def test_a_stranger_past_the_rate_limit_is_told_how_long_to_wait(app, owner, monkeypatch):
    now = [0.0]
    monkeypatch.setattr(app.state, "rate_limit", RateLimit(3, lambda: now[0]))
    stranger = TestClient(app, client=(ADDRESS, 1))
    assert [stranger.get("/session").status_code for _ in range(4)] == [200, 200, 200, 429]
    assert stranger.get("/session").headers["retry-after"] == "20"
    assert stranger.get("/healthz").status_code == 200
    assert stranger.get("/textures/1/thumbnail").status_code == 401
    local = TestClient(app, base_url="http://localhost", client=(ADDRESS, 1))
    assert all(each.get("/session").is_success for each in (owner, local, TestClient(app)))
    now[0] = 20
    assert [stranger.get("/session").status_code for _ in range(2)] == [200, 429]


def test_a_class_that_drags_sliders_stays_under_the_default_limit():
    per_second, now = 60 * 16, [0.0]
    limit = RateLimit(Settings().requests_per_minute, lambda: now[0])
    for number in range(per_second * 90):
        now[0] = number / per_second
        limit.take(ADDRESS)
    with pytest.raises(HTTPException):  # noqa: PT012
        for _ in range(Settings().requests_per_minute):
            limit.take(ADDRESS)


def test_a_database_that_goes_away_and_comes_back(postgres_server, tmp_path):
    with psycopg.connect(f"{postgres_server}/postgres", autocommit=True) as admin:
        admin.execute("CREATE DATABASE away")
        url = f"{postgres_server}/away"
        library = Library(Settings(data_dir=tmp_path, database_url=url, token=TOKEN))
        client = TestClient(create_app(library), headers=OWNER)

        def statuses():
            return [client.get(path).status_code for path in ("/healthz", "/readyz", "/retrieve")]

        assert statuses() == [200, 200, 200]
        admin.execute("ALTER DATABASE away ALLOW_CONNECTIONS false")
        admin.execute(
            "SELECT pg_terminate_backend(pid, 9000) FROM pg_stat_activity WHERE datname = 'away'"
        )
        assert statuses() == [200, 503, 503]
        assert samples(client)["texsense_database_up",] == 0
        admin.execute("ALTER DATABASE away ALLOW_CONNECTIONS true")
        assert statuses() == [200, 200, 200]
        library.close()


def assert_disk_full(answer):
    assert (answer.status_code, answer.headers["retry-after"]) == (503, "1")
    assert answer.json()["error"]["cause"] == "The server's disk is full."


def test_a_database_with_no_room(app, owner):
    def cap(connection, *_):
        connection.execute("PRAGMA max_page_count = 1")  # SQLite takes its present size instead

    engine = app.state.library.database.engine
    sa.event.listen(engine, "checkout", cap)
    answers = (owner.post("/tokens", json={"name": f"{number:0200}"}) for number in range(200))
    assert_disk_full(next(answer for answer in answers if answer.is_error))
    sa.event.remove(engine, "checkout", cap)
    engine.dispose()
    assert owner.post("/tokens", json={"name": "later"}).is_success


@pytest.mark.parametrize("writer", ["tempfile.SpooledTemporaryFile.write", "os.fsync"])
def test_an_upload_with_no_room(owner, monkeypatch, writer):
    def full(*_args):
        raise OSError(errno.ENOSPC, "No space left on device")

    monkeypatch.setattr(writer, full)
    assert_disk_full(owner.post("/uploads", files={"file": ("a.png", image_bytes(0))}))


def test_a_request_under_way_is_finished_before_the_server_stops(tmp_path):
    body = b'{"name": "late"}'
    head = f"POST /tokens HTTP/1.1\r\nHost: x\r\nAuthorization: Bearer {TOKEN}\r\n"
    head += f"Content-Type: application/json\r\nContent-Length: {len(body)}\r\n"
    with running_server(tmp_path) as server:
        address = ("127.0.0.1", server.client.base_url.port)

        def refuses_connections():
            with socket.socket() as probe:
                return probe.connect_ex(address) != 0

        with socket.create_connection(address) as connection:
            connection.sendall(f"{head}Expect: 100-continue\r\n\r\n".encode())
            assert b"100 Continue" in connection.recv(1000)
            server.process.terminate()
            wait_for(refuses_connections)
            connection.sendall(body)
            assert connection.recv(1000).startswith(b"HTTP/1.1 201")
        server.process.wait(30)
