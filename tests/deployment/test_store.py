"""A folder and a bucket behave alike."""

import os
import random
import time
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, HTTPServer
from io import BytesIO
from threading import Thread

import pytest

from tests.s3 import ACCESS_KEY, SECRET_KEY
from texsense.errors import TexsenseError
from texsense.runtime import s3, windows
from texsense.runtime.failures import StoreFailure, is_outage
from texsense.runtime.jobs.endings import explained
from texsense.runtime.settings import Settings, load_settings
from texsense.runtime.store import FileStore


@pytest.fixture(scope="module")
def bucket(s3_server):
    return s3.S3Store(Settings(**s3_server.settings()))


@pytest.fixture(params=["folder", "bucket", "other"])
def store(request, tmp_path):
    if request.param == "bucket":
        return request.getfixturevalue("bucket")
    return FileStore(str(tmp_path) if request.param == "folder" else f"memory://{tmp_path.name}")


def test_files_are_written_listed_and_deleted(store):
    assert store.keys_in("a") == []
    assert not store.has_folder("a")
    contents = {"a/b/one": b"first", "a/empty": b"", "ab/other": b"x"}
    for key, content in contents.items():
        store.write(key, BytesIO(content))
    assert {key: store.read(key) for key in contents} == contents
    assert {key: store.open(key).read() for key in contents} == contents
    assert store.read("a/b/one", 1, 3) == b"ir"
    assert store.has_folder("a")
    assert store.keys_in("a") == ["a/b/one", "a/empty"]
    assert store.missing([*contents, "a/none"]) == {"a/none"}
    store.delete_folder("a")
    store.delete("a/none")
    assert store.missing(contents) == {"a/b/one", "a/empty"}
    for read in (store.read, store.open):
        with pytest.raises(FileNotFoundError):
            read("a/empty")


@pytest.mark.parametrize("megabytes", [1, 6])
def test_a_write_whose_source_fails_leaves_the_earlier_file(store, megabytes, monkeypatch):
    def failing():
        yield bytes(megabytes * 2**20)
        raise OSError("the source failed")

    monkeypatch.setattr(s3, "_PART_BYTES", 5 * 2**20)
    store.write("kept/file", b"earlier")
    with pytest.raises(OSError, match="the source failed"):
        store.write_chunks("kept/file", failing())
    assert store.keys_in("kept") == ["kept/file"]
    assert store.read("kept/file") == b"earlier"


def test_a_file_of_several_parts_reads_like_bytes(bucket, monkeypatch):
    monkeypatch.setattr(s3, "_PART_BYTES", 5 * 2**20)
    content = random.Random(0).randbytes(windows.BLOCK + 3 * 2**20)
    bucket.write("large", BytesIO(content))
    with bucket.open("large") as file:
        assert file.read() == content
        file.seek(-10, os.SEEK_END)
        assert file.read(99) == content[-10:]


def test_a_window_reads_like_a_slice(monkeypatch):
    monkeypatch.setattr(windows, "BLOCK", 16)
    rng = random.Random(0)
    content = rng.randbytes(200)
    for _ in range(200):
        start, size = rng.randrange(100), rng.randrange(100)
        window = windows.open_window(lambda a, b: content[a:b], start, size)
        expected = BytesIO(content[start : start + size])
        for _ in range(5):
            position, count = rng.randrange(120), rng.randrange(-1, 60)
            assert window.seek(position) == expected.seek(position)
            assert window.read(count) == expected.read(count)


def test_each_operation_on_a_usual_file_is_one_request(bucket):
    requests = []

    def note(request, **_):
        requests.append(request.method)

    bucket.write("first", b"")
    bucket._client().s3.meta.events.register("before-send.s3", note)
    bucket.write("one", bytes(2**20))
    assert bucket.read("one") == bucket.open("one").read()
    bucket.delete("one")
    assert not bucket.exists("one")
    assert requests == ["PUT", "GET", "GET", "DELETE", "HEAD"]


@pytest.mark.filterwarnings("ignore:.*fork:DeprecationWarning")
def test_what_a_forked_child_writes_is_seen_at_once(bucket):
    bucket.write("shared/parent", b"1")
    assert bucket.keys_in("shared") == ["shared/parent"]
    if not (child := os.fork()):
        try:
            bucket.write("shared/child", bucket.read("shared/parent") + b"2")
        finally:
            os._exit(0)
    os.waitpid(child, 0)
    assert bucket.keys_in("shared") == ["shared/child", "shared/parent"]
    assert bucket.read("shared/child") == b"12"


def test_long_listings_are_whole(bucket, monkeypatch):
    keys = [f"many/{number}" for number in range(5)]
    for key in keys:
        bucket.write(key, b"")
    listing = bucket._list
    monkeypatch.setattr(bucket, "_list", lambda *args, **more: listing(*args, MaxKeys=2, **more))
    assert bucket.keys_in("many") == keys


@pytest.mark.parametrize(
    ("setting", "value", "cause"),
    [
        ("storage_url", "s3://misspelt/library", "bucket doesn't exist"),
        ("storage_url", f"s3://{ACCESS_KEY}:{SECRET_KEY}@textures", "doesn't name a bucket"),
        ("s3_access_key", f"{ACCESS_KEY}-2", "doesn't know the access key"),
        ("s3_secret_key", f"{SECRET_KEY}-2", "refused the secret key"),
        ("s3_secret_key", "", "needs TEXSENSE_S3_ACCESS_KEY and"),
        ("s3_endpoint", f"http://{ACCESS_KEY}:{SECRET_KEY}@127.0.0.1", "with no key"),
    ],
)
def test_a_wrong_setting_is_named(s3_server, monkeypatch, setting, value, cause):
    for name, given in (s3_server.settings() | {setting: value}).items():
        monkeypatch.setenv(f"TEXSENSE_{name.upper()}", given)
    with pytest.raises((TexsenseError, StoreFailure), match=cause) as raised:
        s3.S3Store(load_settings()).keys_in("libraries")
    assert not is_outage(raised.value)
    assert explained(raised.value).field == f"TEXSENSE_{setting.upper()}"
    assert "key-for-tests" not in str(raised.value)
    assert raised.value.__cause__ is None


def test_without_keys_no_client_is_made():
    with pytest.raises(TexsenseError, match="TEXSENSE_S3_AWS_CREDENTIALS"):
        s3.S3Store(Settings(storage_url="s3://textures"))


@pytest.mark.parametrize("status", [404, 500, None])
def test_a_server_that_fails_is_no_lost_file(s3_server, monkeypatch, status):
    monkeypatch.setitem(s3._CLIENT_CONFIG, "retries", {"total_max_attempts": 1})
    with answering(status) as endpoint:
        store = s3.S3Store(Settings(**s3_server.settings() | {"s3_endpoint": endpoint}))
        with pytest.raises(StoreFailure) as raised:
            store.keys_in("libraries") if status == 404 else store.read("file")
    assert explained(raised.value).field == "TEXSENSE_S3_ENDPOINT"
    assert is_outage(raised.value) == (status is None)


@contextmanager
def answering(status):
    """A web server that is not S3. With no status, its port refuses connections."""

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            self.send_error(status)

    with HTTPServer(("127.0.0.1", 0), Handler, bind_and_activate=False) as server:
        server.server_bind()
        if status:
            server.server_activate()
            Thread(target=server.handle_request, daemon=True).start()
        yield f"http://127.0.0.1:{server.server_port}"


def test_only_old_drafts_are_cleared(tmp_path):
    store = FileStore(str(tmp_path))
    names = ["originals/old.partial", "originals/ab/old", "originals/new.partial"]
    for name in names:
        store.write(name, b"")
    for name in names[:2]:
        os.utime(tmp_path / name, (0, time.time() - 24 * 3600))
    store.clear_drafts()
    assert store.keys_in("originals") == names[1:]
