"""An image's colours: how much of it each colour name covers, and how its tones spread."""

import numpy as np
from numpy.typing import NDArray
from PIL import Image

# Raise it whenever colour_features changes, so that stored vectors are computed again.
COLOUR_VERSION = 1

SWATCHES = {
    "red": "#b5342c",
    "orange": "#dd8033",
    "yellow": "#e3c63f",
    "green": "#568a42",
    "teal": "#3a9a98",
    "blue": "#3e68b2",
    "purple": "#7c4ea0",
    "pink": "#e59ab4",
    "brown": "#77533a",
    "beige": "#cdb896",
    "white": "#f4f3f0",
    "grey": "#8b8b8b",
    "black": "#1c1c1c",
}
COLOUR_NAMES = tuple(SWATCHES)
MOST_DOMINANT = 3

_DOMINANT_SHARE = 0.25
_SIDE = 40
_LINEAR = np.array(
    [v / 12.92 if v <= 0.04045 else ((v + 0.055) / 1.055) ** 2.4 for v in np.arange(256) / 255]
)
# Björn Ottosson's Oklab, whose hue, unlike CIELAB's, keeps blue apart from purple.
_TO_CONES = np.array(
    [
        [0.4122214708, 0.5363325363, 0.0514459929],
        [0.2119034982, 0.6806995451, 0.1073969566],
        [0.0883024619, 0.2817188376, 0.6299787005],
    ]
)
_TO_OKLAB = np.array(
    [
        [0.2104542553, 0.7936177850, -0.0040720468],
        [1.9779984951, -2.4285922050, 0.4505937099],
        [0.0259040371, 0.7827717662, -0.8086757660],
    ]
)
# Materials differ far less in hue and chroma than in lightness.
_AXIS_WEIGHTS = np.array([[3.0], [12.0], [12.0]])


def colour_features(image: Image.Image) -> NDArray[np.float32]:
    """The share of each of COLOUR_NAMES, then three quantiles of each Oklab axis."""
    pixels = np.asarray(image.resize((_SIDE, _SIDE), Image.Resampling.BOX)).reshape(-1, 3)
    oklab = _TO_OKLAB @ np.cbrt(_TO_CONES @ _LINEAR[pixels.T])
    shares = np.bincount(_name_codes(*oklab), minlength=len(COLOUR_NAMES)) / len(pixels)
    quantiles = np.sort(oklab)[:, [len(pixels) * tenths // 10 for tenths in (1, 5, 9)]]
    return np.concatenate([shares, (quantiles * _AXIS_WEIGHTS).ravel()], dtype=np.float32)


def dominant_colours(features: NDArray[np.float32]) -> NDArray[np.int8]:
    """For each row, places in COLOUR_NAMES, largest share first and padded with -1."""
    shares = features[:, : len(COLOUR_NAMES)]
    codes = np.argsort(-shares, axis=1, kind="stable")[:, :MOST_DOMINANT]
    dominant = np.take_along_axis(shares, codes, axis=1) >= _DOMINANT_SHARE
    dominant[:, 0] = True
    return np.where(dominant, codes, -1).astype(np.int8)


def _name_codes(
    light: NDArray[np.float64], a: NDArray[np.float64], b: NDArray[np.float64]
) -> NDArray[np.int64]:
    chroma = np.hypot(a, b)
    # From -15 to 345 degrees, which keeps the reds together.
    hue = (np.degrees(np.arctan2(b, a)) + 15) % 360 - 15
    neutral = chroma < 0.008 + 0.024 * light
    reddish, warm = hue < 38, hue < 102
    rules = [  # the first that holds names a pixel
        ("black", (light < 0.17) | (neutral & (light < 0.33))),
        ("white", neutral & (light > 0.84)),
        ("grey", neutral),
        ("pink", reddish & (light > 0.67)),
        ("pink", (hue < 8) & (light > 0.54)),
        ("purple", hue < 0),
        ("red", reddish & ((chroma > 0.15 * light) | (hue < 22))),
        ("red", (hue < 48) & (chroma > 0.16 * light) & (light < 0.6)),
        ("orange", (hue < 75) & (chroma > 0.1) & (light > 0.58)),
        ("yellow", (hue >= 75) & (hue < 113) & (chroma > 0.09) & (light > 0.66)),
        ("beige", (hue < 113) & (light > 0.64)),
        ("brown", warm),
        ("green", hue < 172),
        ("teal", hue < 215),
        ("blue", hue < 285),
        ("pink", (hue > 325) & (light > 0.64)),
    ]
    codes = [COLOUR_NAMES.index(name) for name, _ in rules]
    return np.select([holds for _, holds in rules], codes, COLOUR_NAMES.index("purple"))
