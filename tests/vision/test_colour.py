import numpy as np
import pytest
from PIL import Image, ImageColor

from texsense.vision.colour import COLOUR_NAMES, SWATCHES, colour_features, dominant_colours

CSS_NAMES = {
    "red": "red darkred firebrick crimson maroon",
    "orange": "orange darkorange",
    "yellow": "yellow gold",
    "green": "green lime forestgreen olivedrab darkgreen lightgreen",
    "teal": "teal cyan turquoise",
    "blue": "blue navy royalblue skyblue steelblue",
    "purple": "purple indigo rebeccapurple darkviolet",
    "pink": "pink hotpink deeppink",
    "brown": "saddlebrown",
    "beige": "tan wheat burlywood",
    "white": "white ivory whitesmoke",
    "grey": "gray silver dimgray",
    "black": "black",
}


def names(image):
    codes = dominant_colours(colour_features(image)[None])[0]
    return [COLOUR_NAMES[code] for code in codes if code >= 0]


@pytest.mark.parametrize("name", COLOUR_NAMES)
def test_plain_colours_get_the_names_that_css_suggests(name):
    for colour in [SWATCHES[name], *CSS_NAMES[name].split()]:
        assert names(Image.new("RGB", (1, 3), colour)) == [name], colour


@pytest.mark.parametrize("size", [100, 1000])
def test_a_colour_dominates_from_a_quarter_of_the_image(size):
    shares = {"white": 10, "red": 30, "blue": 60}
    row = np.repeat([ImageColor.getrgb(name) for name in shares], list(shares.values()), axis=0)
    image = Image.fromarray(row[None].astype(np.uint8)).resize((size, size), Image.NEAREST)
    assert names(image) == ["blue", "red"]
