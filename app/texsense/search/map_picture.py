"""The map as one picture, with a thumbnail at each texture's place."""

import math
from io import BytesIO

from PIL import Image, ImageDraw, ImageFont, ImageOps

from texsense.catalog.browse import get_texture
from texsense.catalog.renditions import thumbnail
from texsense.ratings.attributes import Attribute
from texsense.runtime.library import Library
from texsense.search.map import Axis, Map

_SIDE, _CAPTION_HEIGHT = 2048, 96
_NAMED_ATTRIBUTES = 3


def draw_map(library: Library, found: Map, attributes: list[Attribute]) -> Image.Image:
    picture = Image.new("RGB", (_SIDE, _SIDE + _CAPTION_HEIGHT), "white")
    tile = round(_SIDE / max(14, 1.5 * math.sqrt(len(found["items"]))))
    for item in found["items"]:
        image = Image.open(BytesIO(thumbnail(library, get_texture(library, item["id"]))))
        corner = round(item["x"] * (_SIDE - tile)), round((1 - item["y"]) * (_SIDE - tile))
        picture.paste(ImageOps.fit(image, (tile, tile)), corner)
    caption = "\n".join(axis_captions(found, attributes))
    font = ImageFont.load_default(28)
    ImageDraw.Draw(picture).text((16, _SIDE + 14), caption, "black", font, spacing=10)
    return picture


def axis_captions(found: Map, attributes: list[Attribute]) -> list[str]:
    by_key = {attribute.key: attribute for attribute in attributes}
    return [
        f"{name}, {axis['explained']:.0%} of the variance: {_towards(axis, by_key)}"
        for name, axis in zip(("To the right (x)", "Upwards (y)"), found["axes"], strict=True)
        if axis["explained"]
    ]


def _towards(axis: Axis, attributes: dict[str, Attribute]) -> str:
    heaviest = sorted(axis["loadings"].items(), key=lambda pair: -abs(pair[1]))[:_NAMED_ATTRIBUTES]
    return ", ".join(
        f"{'more' if (weight > 0) != attributes[key].runs_against_its_name else 'less'} {key}"
        for key, weight in heaviest
        if weight
    )
