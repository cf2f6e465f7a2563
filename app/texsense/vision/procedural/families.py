"""The table of families, and the step from a painted canvas to pixels."""

import zlib
from collections.abc import Callable

import numpy as np
from numpy.typing import NDArray

from texsense.errors import BadInput
from texsense.vision.procedural import built, graphic, loose, nature, stone, textiles, wood
from texsense.vision.procedural.canvas import Canvas
from texsense.vision.procedural.fields import Field

_PAINTERS: dict[str, Callable[[Canvas], Field]] = {
    "bricks": built.bricks,
    "cells": nature.cells,
    "clouds": nature.clouds,
    "cracks": stone.cracks,
    "dots": graphic.dots,
    "fur": nature.fur,
    "grains": loose.grains,
    "granite": stone.granite,
    "knit": textiles.knit,
    "leather": textiles.leather,
    "marble": stone.marble,
    "metal": built.metal,
    "pebbles": loose.pebbles,
    "plaster": built.plaster,
    "stripes": graphic.stripes,
    "terrazzo": loose.terrazzo,
    "tiles": built.tiles,
    "waves": nature.waves,
    "weave": textiles.weave,
    "wood": wood.wood,
}
FAMILIES: tuple[str, ...] = tuple(_PAINTERS)


def generate(family: str, seed: int, *, size: int = 384) -> NDArray[np.uint8]:
    """An RGB tile, `size` pixels square. The design depends on family and seed alone."""
    if family not in _PAINTERS:
        raise BadInput(
            f"There is no texture family named {family!r}.",
            field="family",
            mend=f"Choose one of {', '.join(FAMILIES)}.",
        )
    rng = np.random.default_rng([zlib.crc32(family.encode()), seed])
    planes = _PAINTERS[family](Canvas(rng, seed, size))
    # Highlights roll off, as on film, so that pale materials keep their relief.
    planes = np.minimum(planes, 0.46 + 0.5 * planes)
    return np.stack(list(np.clip(planes * 255 + 0.5, 0, 255).astype(np.uint8)), axis=-1)
