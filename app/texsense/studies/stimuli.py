"""A study's own copies of its images: one size, no name and no metadata."""

import secrets
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from io import BytesIO

from PIL import Image, ImageOps

from texsense.catalog.browse import Texture
from texsense.catalog.files import read_main_file
from texsense.runtime.library import Library
from texsense.studies.design import Design
from texsense.vision.decoding import decode

Progress = Callable[[int, int], None]

_THREADS = 4


def stimulus_key(token: str) -> str:
    return f"stimuli/{token}.png"


def read_stimulus(library: Library, token: str) -> bytes:
    return library.store.read(stimulus_key(token))


def discard_stimuli(library: Library, tokens: Iterable[str]) -> None:
    for token in tokens:
        library.store.delete(stimulus_key(token))


def render(content: bytes, *, size: int, grey: bool) -> bytes:
    """The central square, since stretching would change a texture's directions."""
    image = decode(content, min_side=size).image.convert("L" if grey else "RGB")
    file = BytesIO()
    ImageOps.fit(image, (size, size), Image.Resampling.LANCZOS).save(file, "PNG", compress_level=3)
    return file.getvalue()


@contextmanager
def copies_of(
    library: Library,
    textures: Sequence[Texture],
    design: Design,
    *,
    existing: Mapping[str, str] | None = None,
    progress: Progress | None = None,
) -> Iterator[dict[str, str]]:
    """Tokens by digest. The new copies are deleted again if the block fails."""
    known = dict(existing or {})
    lacking = {texture.digest: texture for texture in textures if texture.digest not in known}
    made = {digest: secrets.token_hex(16) for digest in lacking}

    def copy(texture: Texture) -> None:
        picture = render(read_main_file(library, texture.id), size=design.size, grey=design.grey)
        library.store.write(stimulus_key(made[texture.digest]), picture)

    try:
        with ThreadPoolExecutor(_THREADS) as pool:
            for done, _ in enumerate(pool.map(copy, lacking.values()), 1):
                if progress:
                    progress(done, len(lacking))
        yield known | made
    except BaseException:
        discard_stimuli(library, made.values())
        raise
