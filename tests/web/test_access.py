"""Every route, for every kind of caller, against "Who may do what" in docs/access.md."""

import asyncio
import re
import tomllib
from copy import copy
from pathlib import Path

import httpx
import pytest
from fastapi.routing import APIRoute, iter_route_contexts
from fastapi.testclient import TestClient

from tests.studies.people import Person, new_study, stock
from tests.support import TOKEN
from texsense.runtime.settings import Settings
from texsense.runtime.tokens.named import create_token, revoke_token
from texsense.runtime.tokens.owner import owner_token
from texsense.web.access import AccessPolicy

CLASS_OF = {
    f"{method} {entry.split()[-1]}": kind
    for kind, entries in tomllib.loads(
        Path(__file__).with_name("route_classes.toml").read_text()
    ).items()
    for entry in entries
    for method in entry.split()[:-1]
}
ANYONE = {"open", "link"}
READER = ANYONE | {"search", "download", "classify", "metrics"}
FULL = READER | {"owner"}
EVERYTHING = FULL | {"tokens"}

REMOTE = {"loopback": False}
PUBLIC = REMOTE | {"public_search": True, "public_downloads": True, "public_classify": True}
FORM_OF_ANOTHER_SITE = {"Sec-Fetch-Site": "cross-site", "Sec-Fetch-Dest": "iframe"}

# The server's options, the request's headers and what they open. <Names> stand for secrets.
CALLERS = {
    "local": ({}, {}, READER),
    "local by IPv6": ({}, {"Host": "[::1]:8000"}, READER),
    "local on our page": ({}, {"Host": "127.0.0.1", "Origin": "http://127.0.0.1"}, READER),
    "foreign host": ({}, {"Host": "rebound.example"}, ANYONE),
    "lookalike host": ({}, {"Host": "localhost.example"}, ANYONE),
    "through a local proxy": ({}, {"X-Forwarded-For": "127.0.0.1"}, ANYONE),
    "another site's script": ({}, {"Origin": "http://other.example"}, ANYONE),
    "another site's form": ({}, FORM_OF_ANOTHER_SITE, ANYONE),
    "remote": (REMOTE, {}, ANYONE),
    "public search": (REMOTE | {"public_search": True}, {}, ANYONE | {"search"}),
    "public downloads": (REMOTE | {"public_downloads": True}, {}, ANYONE | {"download"}),
    "public classifying": (REMOTE | {"public_classify": True}, {}, ANYONE | {"classify"}),
    "library's token": (REMOTE, {"Authorization": "Bearer <library>"}, EVERYTHING),
    "full token": (REMOTE, {"Authorization": "Bearer <full>"}, FULL),
    "read-only token": (REMOTE, {"Authorization": "Bearer <read-only>"}, READER),
    "revoked token": (REMOTE, {"Authorization": "Bearer <revoked>"}, ANYONE),
    "library's cookie": (REMOTE, {"Cookie": "<library cookie>"}, EVERYTHING),
    "read-only cookie": (REMOTE, {"Cookie": "<read-only cookie>"}, READER),
    "revoked cookie": (REMOTE, {"Cookie": "<revoked cookie>"}, ANYONE),
    "cookie from another port": (
        {},
        {"Cookie": "<library cookie>", "Origin": "http://localhost:81"},
        ANYONE,
    ),
    "cookie from another site, all public": (
        PUBLIC,
        {"Cookie": "<library cookie>"} | FORM_OF_ANOTHER_SITE,
        READER - {"metrics"},
    ),
    "participant's key": (REMOTE, {"Authorization": "Bearer <participant>"}, ANYONE),
}


@pytest.fixture(scope="module")
def secrets(app, tmp_path_factory):
    library = app.state.library
    found = {
        access: create_token(library, access, access).token for access in ("full", "read-only")
    }
    found |= {"library": TOKEN, "revoked": create_token(library, "revoked", "full").token}
    for name, token in list(found.items()):
        answer = TestClient(app).get("/signin", params={"token": token}, follow_redirects=False)
        found[f"{name} cookie"] = answer.headers["set-cookie"].partition(";")[0]
    revoke_token(library, "revoked")
    stock(library, tmp_path_factory.mktemp("textures"), 4)
    owner = TestClient(app, headers={"Authorization": f"Bearer {TOKEN}"})
    study = new_study(owner, stimuli=4, examples_per_attribute=0, practice_trials=0)
    return found | {"participant": Person(owner, study["open_link"]).session["key"]}


def serve(app, loopback=True, **settings):
    library = copy(app.state.library)
    library.settings = library.settings.model_copy(update=settings)
    app.state.policy = AccessPolicy(library, TOKEN, loopback)


async def statuses(app, headers):
    async with httpx.AsyncClient(
        transport=httpx.ASGITransport(app), base_url="http://localhost:8000", headers=headers
    ) as client:
        # The null character stops each request once it is let in, before it does anything.
        urls = {route: re.sub("{.*?}", "1", route + "?no=%00").split() for route in CLASS_OF}
        return {route: (await client.request(*url)).status_code for route, url in urls.items()}


def test_every_route_is_classed(app):
    routes = list(iter_route_contexts(app.routes))
    others = [each.path for each in routes if not isinstance(each.original_route, APIRoute)]
    assert others == ["/static"]
    served = {f"{method} {each.path_format}" for each in routes for method in each.methods or ()}
    assert served == set(CLASS_OF)
    reads = {route for route, kind in CLASS_OF.items() if kind in READER - ANYONE}
    asking = {"/retrieve", "/similar", "/estimates", "/classify", "/classify/heatmap"}
    assert {route for route in reads if route[:3] != "GET"} == {f"POST {path}" for path in asking}


@pytest.mark.parametrize("caller", CALLERS)
def test_who_may_do_what(app, secrets, caller):
    options, headers, opened = CALLERS[caller]
    serve(app, **options)
    filled = {k: re.sub("<(.*)>", lambda name: secrets[name[1]], v) for k, v in headers.items()}
    found = asyncio.run(statuses(app, filled))
    assert {route: status in (401, 403) for route, status in found.items()} == {
        route: kind not in opened for route, kind in CLASS_OF.items()
    }
    assert set(found.values()) <= {401, 403, 422}


def test_head_is_guarded_like_get(app):
    serve(app, loopback=False, public_search=True)
    paths = "/retrieve?contrast=8", "/participate/a?PROLIFIC_PID=1", "/ratings/export"
    assert [TestClient(app).head(path).status_code for path in paths] == [200, 200, 401]


def test_the_sign_in_link_sets_a_cookie_that_other_sites_cannot_use(app):
    serve(app, loopback=False)
    client = TestClient(app, base_url="http://textures.example")
    assert client.get("/signin?token=wrong").status_code == 401
    answer = client.get(f"/signin?token={TOKEN}", follow_redirects=False)
    assert (answer.status_code, answer.headers["location"]) == (303, "/")
    assert "HttpOnly" in answer.headers["set-cookie"]
    assert TOKEN not in answer.headers["set-cookie"]
    link = {"Sec-Fetch-Site": "same-site", "Sec-Fetch-Dest": "document"}
    assert client.get("/jobs", headers=link).status_code == 200
    assert client.post("/groups", json={"name": "x"}, headers=link).status_code == 403
    asking = {"Origin": "http://other.example", "Access-Control-Request-Method": "POST"}
    assert "access-control-allow-origin" not in client.options("/groups", headers=asking).headers
    client.delete("/session")
    assert client.get("/jobs").status_code == 401


def test_static_files_end_at_their_folder(app):
    for path in (
        "/static/%2e%2e/pyproject.toml",
        "/static/..%2fpyproject.toml",
        "/static//etc/hosts",
    ):
        assert TestClient(app).get(path).status_code == 404


def test_a_token_is_made_once_and_kept_private(tmp_path):
    tokens = {owner_token(Settings(data_dir=tmp_path, token=given)) for given in (None, " \n")}
    assert tokens == {(tmp_path / "token").read_text()}
    assert (tmp_path / "token").stat().st_mode & 0o077 == 0
    assert owner_token(Settings(data_dir=tmp_path, token="from-a-file\n")) == "from-a-file"
