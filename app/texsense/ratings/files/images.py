"""Finds the texture that a cell names."""

import difflib
import re
import unicodedata
from collections import defaultdict
from collections.abc import Callable, Iterable
from typing import NamedTuple, Self
from urllib.parse import unquote

import sqlalchemy as sa

from texsense.catalog.tables import collections, texture_files, textures
from texsense.errors import BadInput
from texsense.ratings.wording import SHOWN, counted, listed, quoted

EXTENSION = re.compile(r"\.(jpe?g|jfif|png|tiff?|webp|hei[cf]|avif|bmp|tga|exr|psd|gif)$", re.I)
_DEEPEST = 32


class _Path(NamedTuple):
    text: str
    parts: tuple[str, ...]  # in lower case, without the extension
    extension: str

    @classmethod
    def of(cls, name: str) -> Self:
        steps = re.split(r"[/\\]", unicodedata.normalize("NFC", name))
        text = "/".join(step.strip() for step in steps[-_DEEPEST:] if step not in ("", "."))
        stem = EXTENSION.sub("", text)
        return cls(text, tuple(stem.casefold().split("/")), text[len(stem) :].lower())


class _Entry(NamedTuple):
    texture_id: int
    collection: str
    name: str
    path: _Path


class _Match(NamedTuple):
    line: int
    entries: list[_Entry]
    # False where the cell gives a folder, an extension or a collection that the texture lacks.
    agrees: bool


class ImageMatcher:
    def __init__(self, rows: Iterable[tuple[int, str, str, str]]) -> None:
        """Each row is a texture's id, collection, name and main file."""
        self._by_suffix: dict[tuple[str, ...], list[_Entry]] = defaultdict(list)
        self._collections: set[str] = set()
        self._matches: dict[tuple[str, str], _Match] = {}
        self._folders: set[tuple[str, ...]] = set()
        rows = list(rows)
        names = {row[1:3] for row in rows}
        for texture_id, collection, name, main_file in rows:
            self._collections.add(collection)
            # An edited image leaves two textures with one main file, which is the name of one.
            known_as = [name] if (collection, main_file) in names else [name, main_file]
            for path in map(_Path.of, known_as):
                entry = _Entry(texture_id, collection, name, path)
                folder = (collection.casefold(), *path.parts[:-1])
                for start in range(len(path.parts)):
                    self._by_suffix[path.parts[start:]].append(entry)
                    self._folders.add(folder[start:])

    def knows(self, cell: str) -> bool:
        return _cell_path(cell).parts[-1:] in self._by_suffix

    def texture_id(self, cell: str, collection: str, line: int) -> int:
        """Means nothing until `refuse_failures` has passed, which reports them all at once."""
        match = self._matches.get((cell, collection))
        if match is None:
            match = self._matches[cell, collection] = self._match(cell, collection, line)
        return match.entries[0].texture_id if match.entries else -1

    def refuse_failures(self) -> None:
        matches = [(cell, match) for (cell, _), match in self._matches.items()]
        if unmatched := [(cell, match) for cell, match in matches if not match.entries]:
            raise BadInput(
                f"No texture matches {counted(len(unmatched), 'image')}: "
                f"{_described(unmatched, self._suggestion)}.",
                field="file",
                mend="Import the images first, or correct the names.",
            )
        if ambiguous := [(cell, match) for cell, match in matches if len(match.entries) > 1]:
            spread = len({entry.collection for entry in ambiguous[0][1].entries}) > 1
            raise BadInput(
                f"Several textures match {counted(len(ambiguous), 'image')}: "
                f"{_described(ambiguous, _candidates)}.",
                field="collection" if spread else "file",
                mend="Choose a collection with --collection NAME."
                if spread
                else "Give each image's folder and extension in the file.",
            )
        self._refuse_merged(matches)

    def _refuse_merged(self, matches: list[tuple[str, _Match]]) -> None:
        """Keeps the ratings of a missing roof/slate.jpg from joining those of stone/slate.jpg."""
        by_texture = defaultdict(list)
        for cell, match in matches:
            by_texture[match.entries[0].texture_id].append((cell, match))
        for named in by_texture.values():
            if len(named) > 1 and not all(match.agrees for _, match in named):
                raise BadInput(
                    f"Different images would match one texture: {_described(named, _candidates)}.",
                    field="file",
                    mend="Import the missing image, or write the name the same way throughout.",
                )

    def _match(self, cell: str, collection: str, line: int) -> _Match:
        path = _cell_path(cell)
        narrows = collection in self._collections
        for start in range(len(path.parts)):
            suffix = path.parts[start:]
            entries = self._by_suffix.get(suffix, [])
            entries = [e for e in entries if not narrows or e.collection == collection]
            if entries:
                break
        if start and path.parts[start - 1 : -1] in self._folders:
            # The library has the cell's folder, so a namesake in another is not meant.
            entries = [e for e in entries if e.collection.casefold() == path.parts[start - 1]]
        if not entries:
            return _Match(line, [], agrees=False)
        entries = [e for e in entries if e.path.extension == path.extension] or entries
        entries = [e for e in entries if e.path.parts == suffix] or entries
        entries = [e for e in entries if path.text.endswith(e.path.text)] or entries
        found = entries[0].path
        agrees = (
            suffix in (path.parts, found.parts)
            and path.extension in ("", found.extension)
            and (narrows or not collection)
        )
        return _Match(line, list({e.texture_id: e for e in entries}.values()), agrees)

    def _suggestion(self, cell: str, _match: _Match) -> str:
        stem = _cell_path(cell).parts[-1]
        stems = [suffix[0] for suffix in self._by_suffix if len(suffix) == 1]
        close = [known for known in stems if known.lstrip("0") == stem]  # Excel makes 007 a 7
        close = close or difflib.get_close_matches(stem, stems, n=1, cutoff=0.8)
        return f" (did you mean {self._by_suffix[close[0],][0].name}?)" if close else ""


def load_matcher(connection: sa.Connection, collection: str | None) -> ImageMatcher:
    query = (
        sa.select(textures.c.id, collections.c.name, textures.c.name, texture_files.c.path)
        .select_from(textures.join(collections).join(texture_files))
        .where(texture_files.c.role == "main")
        .order_by(textures.c.id)
    )
    if collection:
        collection = unicodedata.normalize("NFC", collection)
        names = connection.scalars(sa.select(collections.c.name)).all()
        if collection not in names:
            raise BadInput(
                f"There is no collection {quoted(collection)}.",
                field="collection",
                mend=f"Use one of {listed(names, shown=20)}." if names else "Import images first.",
            )
        query = query.where(collections.c.name == collection)
    return ImageMatcher(connection.execute(query))


def _cell_path(cell: str) -> _Path:
    if tag := re.search(r"""<img\s[^<>]*?src=["']([^"']+)""", cell):  # as jsPsych records it
        cell = tag[1]
    if re.match(r"(https?|file)://", cell, re.I):
        cell = unquote(re.split("[?#]", cell)[0])
    return _Path.of(cell)


def _candidates(_cell: str, match: _Match) -> str:
    return f" ({listed([f'{entry.name} in {entry.collection}' for entry in match.entries])})"


def _described(failures: list[tuple[str, _Match]], detail: Callable[[str, _Match], str]) -> str:
    lines = [
        f"line {match.line}, {quoted(cell)}{detail(cell, match) if place < SHOWN else ''}"
        for place, (cell, match) in enumerate(failures)
    ]
    return listed(lines, between="; ")
