import pytest

from texsense.errors import BadInput
from texsense.ratings.files.images import ImageMatcher

TEXTURES = [
    ("lab", "oak.jpg"),
    ("lab", "old/wood/oak.jpg"),
    ("lab", "metal/01.jpg"),
    ("lab", "wood/01.jpg"),
    ("lab", "Café crème.png"),
    ("lab", "tile.v2.png"),
    ("lab", "tile.png"),
    ("lab", "tile.jpg"),
    ("lab", "Felt.png"),
    ("lab", "felt.png"),
    ("lab", "stone/slate.png"),
    ("lab", "both.png"),
    ("web", "both.png"),
]


@pytest.fixture
def matcher():
    rows = [(place, *texture, texture[1]) for place, texture in enumerate(TEXTURES)]
    return ImageMatcher([*rows, (99, "lab", "pbr/Wood042", "pbr/Wood042_Color.jpg")])


@pytest.mark.parametrize(
    ("cell", "name"),
    [
        ("oak.jpg", "oak.jpg"),
        ("stimuli/oak.jpg", "oak.jpg"),
        ("wood/oak.jpg", "old/wood/oak.jpg"),
        ("C:\\Lab\\WOOD\\01.JPG", "wood/01.jpg"),
        ("./metal/01", "metal/01.jpg"),
        ("https://lab.example/s/Caf%C3%A9%20cr%C3%A8me.png?v=2", "Café crème.png"),
        ("cafe\u0301 cre\u0300me", "Café crème.png"),
        ('<img src="img/slate.png" width="200">', "stone/slate.png"),
        ("slate.tif", "stone/slate.png"),
        ("tile.v2", "tile.v2.png"),
        ("tile.jpg", "tile.jpg"),
        ("Felt.png", "Felt.png"),
    ],
)
def test_matches(matcher, cell, name):
    assert TEXTURES[matcher.texture_id(cell, "", 2)][1] == name
    matcher.refuse_failures()


def test_a_pbr_set_matches_by_name_or_main_file(matcher):
    assert {matcher.texture_id(cell, "", 2) for cell in ("Wood042", "Wood042_Color.jpg")} == {99}
    matcher.refuse_failures()


@pytest.mark.parametrize(
    ("cells", "field", "words"),
    [
        (["01.jpg"], "file", "line 2, '01.jpg' (metal/01.jpg in lab, wood/01.jpg in lab)"),
        (["tile"], "file", "tile.png in lab, tile.jpg in lab"),
        (["both.png"], "collection", "both.png in lab, both.png in web"),
        (["oak.jpg", "slat.png"], "file", "line 3, 'slat.png' (did you mean stone/slate.png?)"),
        (["stone/slate.png", "roof/slate.png"], "file", "Different images would match one"),
        (["/"], "file", "No texture matches"),
    ],
)
def test_refusals(matcher, cells, field, words):
    for line, cell in enumerate(cells, 2):
        matcher.texture_id(cell, "", line)
    with pytest.raises(BadInput) as refusal:
        matcher.refuse_failures()
    assert words in str(refusal.value)
    assert refusal.value.field == field


def test_a_collection_column_narrows(matcher):
    assert TEXTURES[matcher.texture_id("both.png", "web", 2)] == ("web", "both.png")
    assert TEXTURES[matcher.texture_id("oak.jpg", "renamed", 3)] == ("lab", "oak.jpg")
    matcher.refuse_failures()


def test_an_edited_image_matches_the_texture_of_its_name():
    names = ["wood/oak (2).jpg", "wood/oak.jpg"]
    for cell, expected in (("wood/oak.jpg", 1), ("oak", 1), ("wood/oak (2).jpg", 0)):
        matcher = ImageMatcher((n, "lab", name, "wood/oak.jpg") for n, name in enumerate(names))
        assert matcher.texture_id(cell, "", 2) == expected
        matcher.refuse_failures()


@pytest.mark.parametrize(
    ("cell", "expected"),
    [
        *((cell, -1) for cell in ("metal/01.jpg", "C:/x/Metal/01", "b/felt/03", "wood/05.jpg")),
        *((cell, 0) for cell in ("stimuli/01.jpg", "lab/01.jpg", "metal/wood/01.jpg")),
        ("silk/05.jpg", 4),
    ],
)
def test_another_folder_of_the_library_is_another_image(cell, expected):
    names = ["wood/01.jpg", "metal/02.jpg", "a/felt/03.jpg", "b/felt/04.jpg"]
    rows = [(place, "lab", name, name) for place, name in enumerate(names)]
    matcher = ImageMatcher([*rows, (4, "silk", "05.jpg", "05.jpg")])
    assert matcher.texture_id(cell, "", 2) == expected
