"""Textures as their user gets them back: the untouched originals, with their maps."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from io import BytesIO
from pathlib import PurePosixPath
from typing import IO

from texsense.catalog.browse import get_texture, require_textures
from texsense.catalog.files import EARLIER, TextureFile, list_files, open_file
from texsense.catalog.zipping import Member, Names, safe_name, streamed_zip
from texsense.errors import NotFound
from texsense.runtime.library import Library

MAX_TOGETHER = 1000


@dataclass(frozen=True)
class Download:
    filename: str
    media_type: str
    content: IO[bytes]
    # Why files were left out of a zip, which says so too. It fills as `content` is read.
    left_out: list[str] = field(default_factory=list)


def open_download(library: Library, texture_id: int, *, earlier: bool = False) -> Download:
    """The original, or a zip where there are more files."""
    texture = get_texture(library, texture_id)
    files = _files_of(library, texture_id, earlier)
    main = open_file(library, files[0])
    if len(files) == 1:
        return Download(Names().for_file(files[0].path), f"image/{texture.format}", main)
    main.close()  # it was opened to refuse at once if it is missing
    packer = _Packer(library)
    return packer.zip(PurePosixPath(texture.name).name, packer.files(files, "", Names()))


def open_together(library: Library, ids: Sequence[int], name: str = "textures") -> Download:
    """One zip, in the order given, with a folder for each material."""
    with library.database.read() as connection:
        names = {texture.id: texture.name for texture in require_textures(connection, ids)}
    packer, top = _Packer(library), Names()
    # Listed now, so that nothing but a file can go missing once the answer has begun.
    listed = [(names[id], _files_of(library, id, False)) for id in dict.fromkeys(ids)]

    def members() -> Iterator[Member]:
        for texture_name, files in listed:
            if len(files) == 1:
                yield from packer.files(files, "", top)
            else:
                folder = top.free(PurePosixPath(texture_name).name)
                yield from packer.files(files, f"{folder}/", Names())

    return packer.zip(name, members())


def _files_of(library: Library, texture_id: int, earlier: bool) -> list[TextureFile]:
    return [file for file in list_files(library, texture_id) if earlier or file.role != EARLIER]


class _Packer:
    def __init__(self, library: Library) -> None:
        self._library = library
        self._left_out: list[str] = []

    def files(self, files: Iterable[TextureFile], folder: str, names: Names) -> Iterator[Member]:
        for file in files:
            try:
                opened = open_file(self._library, file)
            except NotFound as error:
                self._left_out.append(str(error))
                name = names.free(PurePosixPath(file.path).name, " is missing.txt")
                yield folder + name, BytesIO(f"{error}\n".encode()), 0
            else:
                yield folder + names.for_file(file.path), opened, file.size

    def zip(self, name: str, members: Iterable[Member]) -> Download:
        content = streamed_zip(members)
        return Download(safe_name(name, ".zip"), "application/zip", content, self._left_out)
