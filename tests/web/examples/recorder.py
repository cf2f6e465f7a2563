"""Calls the API, and keeps a short form of the first call of each route."""

import json
import re
from urllib.parse import quote, unquote

from tests.support import finished_job

_OBJECTS, _VALUES, _LINES, _LETTERS = 2, 6, 8, 240
_SUFFIXES = {"image/jpeg": "jpg", "image/png": "png", "image/svg+xml": "svg", "text/html": "html"}


class Recorder:
    def __init__(self, client):
        self.client = client
        self.calls = {}
        self.secrets = {}
        paths = client.get("/openapi.json").raise_for_status().json()["paths"]
        self.routes = {f"{m.upper()} {path}": paths[path][m] for path in paths for m in paths[path]}

    def __call__(self, route, body=None, /, *, file=None, **parameters):
        """`file` is a name with its content, or a list of those. The rest go into the URL."""
        method, path = route.split()
        in_path = {k: quote(str(v)) for k, v in parameters.items() if f"{{{k}}}" in path}
        answer = self.client.request(
            method,
            path.format(**in_path),
            params={k: v for k, v in parameters.items() if k not in in_path},
            json=body,
            files=[("file", each) for each in ([file] if isinstance(file, tuple) else file or [])],
        )
        assert not answer.is_error, f"{route}: {answer.text}"
        call = {"url": answer.request.url.raw_path.decode(), "status": answer.status_code}
        names = file and (file[0] if isinstance(file, tuple) else [name for name, _ in file])
        sent = {"parameters": parameters, "body": body, "file": names}
        call |= {key: value for key, value in sent.items() if value}
        self.calls.setdefault(route, call | _received(answer))
        is_json = answer.content and _media_type(answer) == "application/json"
        return answer.json() if is_json else answer.content

    def job(self, *args, **options):
        """Also waits for the job that the call starts, and returns its result."""
        ended = finished_job(self.client, self(*args, **options))
        assert ended["status"] == "done", ended
        return ended["result"]

    def hide(self, secret, stand_in):
        self.secrets[secret] = stand_in
        return secret

    def as_text(self):
        """One route a line."""
        lines = (
            f"{json.dumps(route)}:{json.dumps(self.calls[route], separators=(',', ':'))}"
            for route in self.routes
        )
        text = "{\n" + ",\n".join(lines) + "\n}\n"
        for secret, stand_in in self.secrets.items():
            text = text.replace(secret, stand_in)
        return re.sub(r"/participate/[\w-]{16,}", "/participate/KEY", text)


def _media_type(answer):
    return answer.headers.get("content-type", "").partition(";")[0]


def _received(answer):
    if not answer.content:
        return {}
    media_type = _media_type(answer)
    if media_type == "application/json":
        return {"media_type": media_type, "answer": _shortened(answer.json())}
    if media_type in ("text/plain", "text/csv"):
        lines = answer.content.decode("utf-8-sig").splitlines()[:_LINES]
        return {"media_type": media_type, "answer": "\n".join([*lines, "…"])}
    name = unquote(answer.headers.get("content-disposition", "").partition("''")[2])
    name = name or f"{answer.url.path.rpartition('/')[2][:12]}.{_SUFFIXES[media_type]}"
    return {"media_type": media_type, "bytes": len(answer.content), "saved_as": name}


def _shortened(value):
    match value:
        case float():
            return round(value, 3) if abs(value) >= 1 else float(f"{value:.3g}")
        case str() if len(value) > _LETTERS:
            return value[:_LETTERS] + "…"
        case list():
            nested = any(isinstance(each, dict | list) for each in value)
            return list(map(_shortened, value[: _OBJECTS if nested else _VALUES]))
        case dict():
            is_wording = len(value) > 20 and all(isinstance(v, str) for v in value.values())
            kept = list(value)[: _VALUES if is_wording else None]
            return {key: _shortened(value[key]) for key in kept}
    return value
