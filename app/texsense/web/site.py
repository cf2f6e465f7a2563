"""Serves `static/` so that a browser asks for a page's files all at once, and only once.

Left alone it would find the modules level by level, and check each again on every page.
"""

import hashlib
import posixpath
import re
from collections.abc import Mapping
from functools import lru_cache
from pathlib import Path

from starlette.responses import HTMLResponse, Response
from starlette.staticfiles import StaticFiles
from starlette.types import Scope

from texsense.runtime.resources import STATIC

_LINKED = re.compile(r'"/static/([^"]+\.(?:css|js))"')
_IMPORTED = re.compile(r'^@?import\s(?:[^";]*\sfrom\s)?"([^"]+)";', re.MULTILINE)
_VERSIONED = re.compile(r"([0-9a-f]{12})[/\\](.+)")

# Each file with its size and the time of its last change.
Stamps = tuple[tuple[Path, int, int], ...]


class Site(StaticFiles):
    def __init__(self, folder: Path) -> None:
        super().__init__(directory=folder)
        self._folder = folder
        self._version: str | None = None

    def page(self, name: str, headers: Mapping[str, str] | None = None) -> HTMLResponse:
        """Its files' addresses hold a version, which changes when any file does."""
        html = _with_preloads(self._folder, name, self._look())
        return HTMLResponse(html.replace('"/static/', f'"/static/{self._version}/'), 200, headers)

    async def get_response(self, path: str, scope: Scope) -> Response:
        versioned = _VERSIONED.fullmatch(path)
        response = await super().get_response(versioned[2] if versioned else path, scope)
        # During an upgrade, the page may have come from a server of another version.
        if versioned and versioned[1] == (self._version or self._look()):
            response.headers["Cache-Control"] = "public, max-age=31536000, immutable"
        return response

    def _look(self) -> str:
        found = [(file, file.stat()) for file in sorted(self._folder.rglob("[!.]*.*"))]
        self._version = _digest(tuple((file, at.st_size, at.st_mtime_ns) for file, at in found))
        return self._version


site = Site(STATIC)


@lru_cache(1)
def _digest(stamps: Stamps) -> str:
    """Of the contents, so that all servers of one release agree."""
    return hashlib.sha256(b"\0".join(file.read_bytes() for file, *_ in stamps)).hexdigest()[:12]


@lru_cache(32)
def _with_preloads(folder: Path, name: str, version: str) -> str:
    html = (folder / f"{name}.html").read_text("utf-8")
    linked = _LINKED.findall(html)
    needed = list(linked)
    for path in needed:  # it grows meanwhile
        for relative in _IMPORTED.findall((folder / path).read_text("utf-8")):
            imported = posixpath.normpath(posixpath.join(posixpath.dirname(path), relative))
            if imported not in needed:
                needed.append(imported)
    return html.replace("</head>", "".join(map(_preload, needed[len(linked) :])) + "</head>")


def _preload(path: str) -> str:
    kind = 'rel="modulepreload"' if path.endswith(".js") else 'rel="preload" as="style"'
    return f'  <link {kind} href="/static/{path}">\n'
