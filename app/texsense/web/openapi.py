"""The API's description, with who may call each route and a recorded call of it."""

import json
import shlex
from copy import deepcopy
from importlib.resources import files
from typing import Any

from fastapi import FastAPI
from fastapi.routing import iter_route_contexts

from texsense.web.access import Access

Part = dict[str, Any]

EXAMPLES = files(__package__) / "examples.json"
PROVENANCE = "Recorded from generated textures and simulated ratings, and shortened."

# Their schemas are those of base classes, and a card gives each part's own settings too.
_RECIPE_PARTS = ("Descriptor", "Encoder", "Reducer", "Head")
_READERS = "Any token, or a local caller"
_CALLERS = {
    Access.OPEN: "Anyone",
    Access.SEARCH: f"{_READERS}. Anyone, with `TEXSENSE_PUBLIC_SEARCH`",
    Access.DOWNLOAD: f"{_READERS}. Anyone, with `TEXSENSE_PUBLIC_DOWNLOADS`",
    Access.CLASSIFY: f"{_READERS}. Anyone, with `TEXSENSE_PUBLIC_CLASSIFY`",
    Access.METRICS: _READERS,
    Access.OWNER: "A full token",
    Access.TOKENS: "The library's own token",
}


def describe_api(app: FastAPI) -> Part:
    description = deepcopy(app.openapi())
    description["components"]["securitySchemes"] = {"token": {"type": "http", "scheme": "bearer"}}
    for part in _RECIPE_PARTS:
        description["components"]["schemas"][part]["additionalProperties"] = True
    calls = json.loads(EXAMPLES.read_bytes())
    for route in iter_route_contexts(app.routes):
        operations = description["paths"].get(route.path_format, {})
        for method in route.methods or ():
            if operation := operations.get(method.lower()):
                access = route.original_route.required_access  # type: ignore[attr-defined]
                _add_callers(operation, access, has_link="{key}" in str(route.path))
                if call := calls.get(f"{method} {route.path_format}"):
                    _add_request(operation, call, _curl(method, call, access))
                    _add_answer(operation, call)
    return description


def _add_callers(operation: Part, access: Access, *, has_link: bool) -> None:
    operation["x-callers"] = "Whoever has the link" if has_link else _CALLERS[access]
    if access is not Access.OPEN:
        is_optional = access not in (Access.OWNER, Access.TOKENS)
        operation["security"] = [{"token": []}, *[{}] * is_optional]


def _add_request(operation: Part, call: Part, command: str) -> None:
    operation["x-codeSamples"] = [{"lang": "Shell", "label": "curl", "source": command}]
    given = call.get("parameters", {})
    for parameter in operation.get("parameters", ()):
        if parameter["name"] in given:
            parameter["examples"] = _examples(value=given[parameter["name"]])
    if "body" in call or "file" in call:
        [content] = operation["requestBody"]["content"].values()
        content["examples"] = _examples(value=call.get("body", {"file": call.get("file")}))


def _add_answer(operation: Part, call: Part) -> None:
    if "media_type" not in call:
        return
    content = operation["responses"][str(call["status"])].setdefault("content", {})
    media = content.setdefault(call["media_type"], {"schema": {"type": "string"}})
    if "answer" in call:
        media["examples"] = _examples(value=call["answer"])
    else:
        media["examples"] = _examples(description=f"A file of {call['bytes']:,} bytes.")


def _examples(**example: Any) -> Part:
    return {"recorded": {"summary": PROVENANCE, **example}}


def _curl(method: str, call: Part, access: Access) -> str:
    verb = "" if method == "GET" else f"-X {method} "
    lines = [f"curl {verb}{shlex.quote('http://127.0.0.1:8000' + call['url'])}"]
    if access in (Access.OWNER, Access.TOKENS):
        lines.append('-H "Authorization: Bearer $TEXSENSE_TOKEN"')
    if "body" in call:
        lines.append(f"--json {shlex.quote(json.dumps(call['body'], ensure_ascii=False))}")
    names = call.get("file", [])
    lines += [f"-F file=@{name}" for name in ([names] if isinstance(names, str) else names)]
    if "bytes" in call:
        lines.append(f"-o {shlex.quote(call['saved_as'])}")
    return " \\\n  ".join(lines)
