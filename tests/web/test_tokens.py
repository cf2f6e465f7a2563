import json

import sqlalchemy as sa
from fastapi.testclient import TestClient
from typer.testing import CliRunner

from texsense.cli.main import app as command
from texsense.runtime.library import Library
from texsense.runtime.tokens.tables import tokens
from texsense.web.app import create_app


def test_a_token_and_its_cookie_work_on_another_server_until_revoked(client, library):
    full = client.post("/tokens", json={"name": "lab/1", "access": "full"}).json()["token"]
    reader = client.post("/tokens", json={"name": "shop"}).json()["token"]
    assert client.post("/tokens", json={"name": " shop"}).status_code == 409
    listed = client.get("/tokens")
    assert [(each["name"], each["access"]) for each in listed.json()["items"]] == [
        ("lab/1", "full"),
        ("shop", "read-only"),
    ]
    other = Library(library.settings)
    browser = TestClient(create_app(other, bound_to_loopback=False))

    def status(path, token=None):
        return browser.get(path, headers=token and {"Authorization": f"Bearer {token}"}).status_code

    assert browser.post("/session", json={"token": full}).json()["signed_in"]
    [cookie] = browser.cookies.values()
    with library.database.read() as connection:
        kept = str(connection.execute(sa.select(tokens)).all()) + listed.text
    assert not any(secret[4:] in kept for secret in (full, reader, cookie))
    assert [status("/jobs"), status("/jobs", full), status("/jobs", cookie)] == [200, 200, 401]

    client.delete("/tokens/lab/1").raise_for_status()
    assert [status("/jobs"), status("/jobs", full), status("/groups", reader)] == [401, 401, 200]
    client.post("/tokens", json={"name": "lab/1", "access": "full"}).raise_for_status()
    assert [status("/jobs"), status("/jobs", full)] == [401, 401]
    assert client.delete("/tokens/nobody").status_code == 404

    session = browser.post("/session", json={"token": reader}).json()
    assert (session["signed_in"], session["read_only"]) == (False, True)
    paths = ["/retrieve", "/retrieve?group=corrections-by-ada", "/ratings/export"]
    assert [status(path) for path in paths] == [200, 403, 403]
    other.close()


def test_the_commands(tmp_path):
    def run(*args):
        env = {"TEXSENSE_DATA_DIR": str(tmp_path)}
        return (
            CliRunner().invoke(command, ["tokens", *args], env=env, catch_exceptions=False).stdout
        )

    [token] = run("create", "shop").split()
    assert json.loads(run("create", "lab", "--full", "--json"))["token"] != token
    assert "read-only" in run("list")
    assert run("revoke", "shop") == "Revoked 'shop'.\n"
    assert [(t["name"], t["access"]) for t in json.loads(run("list", "--json"))] == [
        ("lab", "full")
    ]
