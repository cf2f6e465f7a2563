"""A texture as its user gets it back: the original, or a zip with its maps."""

import shutil
from dataclasses import dataclass
from pathlib import PurePosixPath
from tempfile import TemporaryFile
from typing import IO
from zipfile import ZipFile

from texsense.catalog.browse import get_texture
from texsense.catalog.files import EARLIER, is_available, list_files, open_file
from texsense.runtime.library import Library


@dataclass(frozen=True)
class Download:
    filename: str
    media_type: str
    content: IO[bytes]


def open_download(library: Library, texture_id: int, *, earlier: bool = False) -> Download:
    texture = get_texture(library, texture_id)
    main, *others = list_files(library, texture_id)
    attached = [file for file in others if earlier or file.role != EARLIER]
    if not attached:
        name = PurePosixPath(main.path).name
        return Download(name, f"image/{texture.format}", open_file(library, main))
    packed = TemporaryFile()  # noqa: SIM115 (the caller closes it)
    with ZipFile(packed, "w") as archive:
        for file in [main, *attached]:
            name = PurePosixPath(file.path).name
            if file is not main and not is_available(library, file):
                archive.writestr(f"{name} is missing.txt", "It is no longer where it was linked.")
                continue
            with (
                open_file(library, file) as source,
                archive.open(name, "w", force_zip64=True) as to,
            ):
                shutil.copyfileobj(source, to)
    packed.seek(0)
    return Download(f"{PurePosixPath(texture.name).name}.zip", "application/zip", packed)
