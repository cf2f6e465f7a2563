"""The program that `exr` starts. It reports the header, awaits consent, then sends the pixels."""

import json
import os
import sys
from typing import Any, BinaryIO

import numpy as np
import OpenEXR

from texsense.vision.decoding.primaries import from_chromaticities
from texsense.vision.decoding.samples import Samples, to_raster

_FLAT = (OpenEXR.scanlineimage, OpenEXR.tiledimage)
_BEAUTY_LAYERS = ("", "Combined", "rgba", "beauty")


def main(path: str, replies: BinaryIO) -> None:
    def reply(message: object) -> None:
        replies.write(json.dumps(message).encode() + b"\n")
        replies.flush()

    headers = [part.header for part in OpenEXR.File(path, header_only=True).parts]
    if any(header.get("type", _FLAT[0]) not in _FLAT for header in headers):
        return reply({"unsupported": "Deep EXR"})
    if any(channel.name == "RY" for channel in headers[0]["channels"]):
        return reply({"unsupported": "Luminance-chroma EXR"})
    # The library decodes every channel of every part.
    samples = sum(_area(header) * len(header["channels"]) for header in headers)
    reply({"pixels": max(_area(headers[0]), samples // 4)})
    if sys.stdin.read():
        image = to_raster(_read_samples(path, headers[0])).image
        reply([image.mode, image.size])
        replies.write(image.tobytes())
    return None


def _area(header: dict[str, Any]) -> int:
    (left, top), (right, bottom) = (corner.tolist() for corner in header["dataWindow"])
    return int((right - left + 1) * (bottom - top + 1))


def _read_samples(path: str, header: dict[str, Any]) -> Samples:
    part = OpenEXR.File(path, separate_channels=True).parts[0]
    if part.part_index != 0:  # The library drops a damaged part and goes on.
        raise EOFError
    planes = {name: channel.pixels for name, channel in part.channels.items()}
    colour_names, alpha_name = _choose_channels(list(planes))
    colour = [planes[name] for name in colour_names]
    alpha = planes.get(alpha_name)
    if alpha is not None and (not alpha.any() or np.all(alpha == 1)):
        alpha = None
    chromaticities = header.get("chromaticities") if len(colour) == 3 else None
    return Samples(
        colour,
        alpha,
        premultiplied=True,
        linear=True,
        to_srgb_primaries=from_chromaticities(chromaticities) if chromaticities else None,
    )


def _choose_channels(names: list[str]) -> tuple[list[str], str]:
    layers = sorted(
        {name[: name.rfind(".") + 1] for name in names},
        key=lambda layer: (layer[:-1].rpartition(".")[2] not in _BEAUTY_LAYERS, layer),
    )
    for letters in ("RGB", "XYZ", "Y"):
        for layer in layers:
            colour = [layer + letter for letter in letters]
            if set(colour) <= set(names):
                return colour, layer + "A"
    others = [name for name in names if name != "A"]
    return (others[:1], "A") if others else (["A"], "")


if __name__ == "__main__":
    with os.fdopen(os.dup(1), "wb") as private_output:
        os.dup2(2, 1)
        main(sys.argv[1], private_output)
