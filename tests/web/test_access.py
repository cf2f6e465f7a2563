"""Every route against "Who may do what" in docs/access.md."""

import re

import pytest
from fastapi.routing import APIRoute, iter_route_contexts
from fastapi.testclient import TestClient

from tests.support import TOKEN
from texsense.runtime.library import Library
from texsense.runtime.settings import Settings
from texsense.runtime.tokens.named import create_token
from texsense.runtime.tokens.owner import owner_token
from texsense.web.access import AccessPolicy
from texsense.web.app import create_app
from texsense.web.routes.pages import PAGES

OPEN = {f"GET {path}" for path in [*PAGES, "/healthz", "/readyz", "/session", "/signin"]}
OPEN |= {"POST /session", "DELETE /session"}
# The secret in the path stands in for the token.
OPEN |= {f"GET /participate/{{key}}{path}" for path in ("", "/session", "/images/{token}")}
OPEN |= {f"POST /participate/{{key}}/{path}" for path in ("start", "resume", "answers")}
SEARCH = {"POST /retrieve", "POST /similar", "POST /estimates"} | {
    f"GET /{path}"
    for path in (
        "retrieve",
        "vectors",
        "colours",
        "vocabulary",
        "scales",
        "map",
        "descriptors",
        "similar",
        "estimates/trust",
        "attributes",
        "groups",
        "collections",
        "textures",
        "textures/{id}",
        "textures/{id}/thumbnail",
        "textures/{id}/image",
        "textures/{id}/download",
        "openapi.json",
    )
}
CLASSIFY = {"POST /classify", "GET /models", "GET /recipes"}
CLASSIFY |= {"POST /classify/heatmap", "GET /models/{name:path}/versions", "GET /recipes/{name}"}
LOCAL = OPEN | SEARCH | CLASSIFY | {"GET /metrics"}
TOKENS = {"GET /tokens", "POST /tokens", "DELETE /tokens/{name:path}"}


@pytest.fixture(scope="module")
def visit(tmp_path_factory):
    folder = tmp_path_factory.mktemp("data")
    app = create_app(Library(Settings(data_dir=folder)))  # once, since its routes are slow to build

    def make(url="http://localhost:8000", *, loopback=True, headers=None, **settings):
        library = Library(Settings(data_dir=folder, **settings))
        app.state.policy = AccessPolicy(library, TOKEN, loopback)
        return TestClient(app, base_url=url, headers=headers, raise_server_exceptions=False)

    return make


def routes(client):
    return {
        f"{method} {route.path}"
        for route in iter_route_contexts(client.app.routes)
        if isinstance(route.original_route, APIRoute)
        for method in route.methods
    }


def admitted(client):
    def gets_in(route):
        method, path = route.split()
        # The unknown parameter stops each request once it is let in, before it changes anything.
        return client.request(method, re.sub("{.*?}", "1", path) + "?no=1").status_code

    return {route for route in routes(client) if gets_in(route) not in (401, 403)}


@pytest.mark.parametrize("host", ["localhost:8000", "127.0.0.1", "[::1]:8000"])
def test_a_local_caller_may_search_and_classify(visit, host):
    assert admitted(visit(headers={"Host": host})) == LOCAL


@pytest.mark.parametrize(
    "options",
    [
        {"loopback": False},
        {"headers": {"Host": "rebound.example"}},
        {"headers": {"Host": "localhost.example"}},
        {"headers": {"X-Forwarded-For": "203.0.113.1"}},
        {"headers": {"Origin": "http://other.example"}},
        {"headers": {"Sec-Fetch-Site": "cross-site", "Sec-Fetch-Dest": "image"}},
        {"loopback": False, "headers": {"Authorization": "Bearer wrong"}},
    ],
)
def test_anyone_else_gets_only_what_is_open(visit, options):
    assert admitted(visit(**options)) == OPEN


def test_the_owner_can_make_searching_or_classifying_public(visit):
    assert admitted(visit(loopback=False, public_search=True)) == OPEN | SEARCH
    assert admitted(visit(loopback=False, public_classify=True)) == OPEN | CLASSIFY


def test_the_token_opens_everything(visit):
    client = visit(loopback=False, headers={"Authorization": f"Bearer {TOKEN}"})
    assert admitted(client) == routes(client) > LOCAL


def test_a_read_only_token_is_a_local_caller_and_a_full_one_lacks_only_tokens(visit):
    client = visit(loopback=False)
    for access, expected in (("read-only", LOCAL), ("full", routes(client) - TOKENS)):
        token = create_token(client.app.state.library, access, access).token
        client.headers["Authorization"] = f"Bearer {token}"
        assert admitted(client) == expected


def test_the_sign_in_link_sets_a_cookie_that_other_sites_cannot_use(visit):
    client = visit("http://textures.example", loopback=False)
    assert client.get("/signin?token=wrong").status_code == 401
    answer = client.get(f"/signin?token={TOKEN}", follow_redirects=False)
    assert (answer.status_code, answer.headers["location"]) == (303, "/")
    assert "HttpOnly" in answer.headers["set-cookie"]
    assert TOKEN not in answer.headers["set-cookie"]
    assert admitted(client) == routes(client)
    for forged in ({"Origin": "http://textures.example:81"}, {"Sec-Fetch-Site": "same-site"}):
        assert client.post("/groups", json={"name": "x"}, headers=forged).status_code == 403
    client.delete("/session")
    assert admitted(client) == OPEN


def test_a_token_is_made_once_and_kept_private(tmp_path):
    tokens = {owner_token(Settings(data_dir=tmp_path)) for _ in range(2)}
    assert tokens == {(tmp_path / "token").read_text()}
    assert (tmp_path / "token").stat().st_mode & 0o077 == 0
