"""The S3 server goes away for a while, in the middle of jobs."""

import socket
import socketserver
import threading
from contextlib import contextmanager, suppress

import pytest

from tests.faults import work
from tests.faults.work import accepted, result_of
from tests.s3 import variables
from tests.support import running_server, wait_for
from tests.workflows.stripes import LESSONS
from texsense.runtime.library import Library

# More than the client's own tries, for each of the files that are read at once.
DROPPED = 9


class Relay(socketserver.BaseRequestHandler):
    def handle(self):
        with socket.create_connection(self.server.behind) as behind, suppress(OSError):
            threading.Thread(target=self.pass_answers, args=(behind,), daemon=True).start()
            while data := self.request.recv(1 << 16):
                if (awaited := self.server.awaited) and awaited in data[:300]:
                    self.server.dropped += 1
                    return
                behind.sendall(data)

    def pass_answers(self, behind):
        with suppress(OSError):
            while data := behind.recv(1 << 16):
                self.request.sendall(data)


@pytest.fixture
def relay(s3_server):
    with socketserver.ThreadingTCPServer(("127.0.0.1", 0), Relay) as server:
        server.daemon_threads, server.awaited = True, None
        server.behind = "127.0.0.1", int(s3_server.endpoint.rpartition(":")[2])
        threading.Thread(target=server.serve_forever, daemon=True).start()
        yield server
        server.shutdown()


@contextmanager
def dropping(relay, folder):
    relay.awaited, relay.dropped = f"/{folder}/".encode(), 0
    yield
    wait_for(lambda: relay.dropped >= DROPPED)
    relay.awaited = None


@pytest.mark.parametrize("new_settings", ["sqlite"], indirect=True)
def test_jobs_wait_and_skip_no_file(new_settings, s3_server, relay, tmp_path):
    store = s3_server.settings()
    library = Library(new_settings(**store))
    work.stock(library, tmp_path)
    env = variables(store | {"s3_endpoint": f"http://127.0.0.1:{relay.server_address[1]}"})
    with running_server(library, env=env) as server:
        client = server.client
        with dropping(relay, "originals"):
            training = accepted(work.train(client, "first"))
            importing = accepted(work.upload(client, "few"))
            refused = client.get("/textures/1/download")
        assert refused.status_code == 503
        assert refused.json()["error"]["field"] == "TEXSENSE_S3_ENDPOINT"
        assert result_of(client, training)["skipped"] == []
        assert result_of(client, importing)["added"] == 4
        assert len(work.held(library)["textures"]) == len(LESSONS) + 4
    library.close()
