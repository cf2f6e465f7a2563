import hashlib
import os
import socket
import subprocess
import sys
import threading
from http.server import BaseHTTPRequestHandler, HTTPServer

import pytest

from texsense.errors import BadInput
from texsense.vision.backbones.spec import BackboneSpec
from texsense.vision.backbones.weights import digest_weights, find_publication, find_weights

NAME = "resnet18.a1_in1k"
CONTENT = b"weights"
DIGEST = hashlib.sha256(CONTENT).hexdigest()

ASK = f"""
import sys
from pathlib import Path
from texsense.vision.backbones.extractor import Extractor
from texsense.vision.backbones.spec import BackboneSpec, WeightsUnavailable

extractor = Extractor(BackboneSpec("{NAME}", (1,)), cache_dir=Path(sys.argv[1]))
try:
    print(extractor.weights_digest, extractor.licence, extractor.cache_key)
except WeightsUnavailable as error:
    print(error)
assert "torch" not in sys.modules
"""


class Hub(BaseHTTPRequestHandler):
    def do_HEAD(self):
        self.server.requests.append((self.path, self.headers["User-Agent"]))
        self.send_response(self.server.status)
        self.send_header("X-Repo-Commit", "a" * 40)
        self.send_header("ETag", f'"{DIGEST}"')
        self.send_header("Content-Length", str(len(CONTENT)))
        self.end_headers()

    def do_GET(self):
        self.do_HEAD()
        self.wfile.write(CONTENT)


@pytest.fixture
def hub():
    with HTTPServer(("127.0.0.1", 0), Hub) as server:
        server.requests, server.status = [], 200
        threading.Thread(target=server.serve_forever, args=(0.01,)).start()
        yield server
        server.shutdown()


def ask(folder, port, **settings):
    """In a process of its own, because the hub's client reads its settings on import."""
    find_publication(NAME, folder)
    env = {name: value for name, value in os.environ.items() if not name.startswith("HF_")}
    env |= {"HF_HOME": str(folder / "hub"), "HF_ENDPOINT": f"http://127.0.0.1:{port}"}
    env |= {"no_proxy": "127.0.0.1"} | settings
    command = [sys.executable, "-c", ASK, folder]
    return subprocess.run(command, env=env, stdout=subprocess.PIPE, text=True, check=True).stdout


def test_weights_are_downloaded_once_and_nothing_else_is_sent(hub, tmp_path):
    first = ask(tmp_path, hub.server_port)
    assert first.split()[:2] == [DIGEST, "apache-2.0"]
    paths, agents = zip(*hub.requests, strict=True)
    assert set(paths) == {f"/timm/{NAME}/resolve/main/model.safetensors"}
    assert not any("torch" in agent for agent in agents)

    hub.requests.clear()
    assert ask(tmp_path, hub.server_port) == first
    assert hub.requests == []


def test_a_refusal_is_final(hub, tmp_path):
    hub.status = 403
    assert "the model hub refused them (HTTP 403)" in ask(tmp_path, hub.server_port)
    assert len(hub.requests) == 1


def test_offline_mode_is_respected(hub, tmp_path):
    assert "HF_HUB_OFFLINE is set" in ask(tmp_path, hub.server_port, HF_HUB_OFFLINE="1")
    assert hub.requests == []


def test_a_hub_out_of_reach_is_named(tmp_path):
    with socket.socket() as deaf:
        deaf.bind(("127.0.0.1", 0))
        assert "the download failed" in ask(tmp_path, deaf.getsockname()[1])


def test_the_digest_follows_the_file(tmp_path):
    file = tmp_path / "weights.safetensors"
    for content in (b"one", b"other"):
        file.write_bytes(content)
        assert digest_weights(file, tmp_path) == hashlib.sha256(content).hexdigest()


def test_a_missing_file_is_named(tmp_path):
    with pytest.raises(BadInput, match=r"no weights file at .*absent\.pth"):
        find_weights(BackboneSpec(NAME, (1,), weights=tmp_path / "absent.pth"), tmp_path)
