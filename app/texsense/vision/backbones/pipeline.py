"""Decoding beside inference, with results in order and a bounded number of images in memory."""

from collections import deque
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from pathlib import Path

import numpy as np
from PIL import Image

from texsense.errors import TexsenseError
from texsense.vision.backbones.machine import usable_cores
from texsense.vision.backbones.runtime import Features, Pixels
from texsense.vision.decoding import decode

Loader = Callable[[], Pixels | TexsenseError]


_MOST_DECODERS = 16


def square_pixels(source: bytes | Path, side: int) -> Pixels:
    """The whole image, with no crop."""
    image = decode(source, min_side=side).image
    return np.asarray(image.resize((side, side), Image.Resampling.BICUBIC))


def load_all[Loaded](loaders: Sequence[Callable[[], Loaded]]) -> list[Loaded]:
    with _decoders() as decoders:
        return list(decoders.map(lambda load: load(), loaders))


def embed_in_order(
    loaders: Sequence[Loader], embed: Callable[[Pixels], Features], batch_size: int, lanes: int
) -> Iterator[Features | TexsenseError]:
    def finish(loading: list[Future[Pixels | TexsenseError]]) -> list[Features | TexsenseError]:
        loaded = [future.result() for future in loading]
        images = [item for item in loaded if not isinstance(item, TexsenseError)]
        rows = iter(embed(np.stack(images)) if images else ())
        return [item if isinstance(item, TexsenseError) else next(rows) for item in loaded]

    decoders, runners = _decoders(), ThreadPoolExecutor(lanes, "embed")
    pending: deque[Future[list[Features | TexsenseError]]] = deque()
    try:
        for start in range(0, len(loaders), batch_size):
            loading = [decoders.submit(load) for load in loaders[start : start + batch_size]]
            pending.append(runners.submit(finish, loading))
            if len(pending) > 3 * lanes:
                yield from pending.popleft().result()
        while pending:
            yield from pending.popleft().result()
    finally:
        runners.shutdown(cancel_futures=True)
        decoders.shutdown(cancel_futures=True)


def _decoders() -> ThreadPoolExecutor:
    return ThreadPoolExecutor(min(usable_cores(), _MOST_DECODERS), "decode")
