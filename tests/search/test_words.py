import re
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from texsense.errors import BadInput
from texsense.estimates.prior import PRIOR_ATTRIBUTES
from texsense.ratings.attributes import new_attribute
from texsense.search import vocabulary
from texsense.search.words import read_words, values_for
from texsense.vision.colour import COLOUR_NAMES


def values(text, start=None, attributes=()):
    return values_for(read_words(text, attributes).wishes, start or {})


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("fine, very regular, not directional", "coarseness=8 regularity=9 directionality=2"),
        ("I want a COARSE-grained texture, non-random", "coarseness=2 randomness=2"),
        ("rough", "roughness=2"),
        ("slightly rough", "roughness=4"),
        ("not too rough", "roughness=6"),
        ("that isn't at all dense", "feature_density=1"),
        ("not at all rough", "roughness=9"),
        ("high roughness, very low contrast", "roughness=2 contrast=1"),
        ("medium contrast", "contrast=5"),
        ("not rough or grainy", "roughness=8 granularity=2"),
        ("not rough but grainy", "roughness=8 granularity=8"),
        ("not striped", "directionality=1"),
        ("smooth", "roughness=8 coarseness=8"),
        ("smooth and coarse", "roughness=8 coarseness=2"),
        ("rough but not too rough", "roughness=4"),
        ("finer, grainier, flattest", "coarseness=7 granularity=7 contrast=1 roughness=7.67"),
    ],
)
def test_words_set_values(text, expected):
    assert values(text) == {k: float(v) for k, v in (pair.split("=") for pair in expected.split())}
    assert read_words(text, ()).unknown == []


@pytest.mark.parametrize(
    ("text", "roughness"),
    [
        ("like this but rougher", 4),
        ("more roughness", 4),
        ("less rough", 8),
        ("too rough", 8),
        ("a bit rougher", 5.33),
        ("much more polished", 8.67),
        ("less rough, less rough", 9),
        ("rough", 2),
    ],
)
def test_comparisons_move_from_the_example(text, roughness):
    assert values(text, {"roughness": 6, "contrast": 3}) == {"roughness": roughness, "contrast": 3}


def test_what_is_not_understood_is_named_and_changes_nothing():
    reading = read_words("not shiny regular, ruff, no finer, not red, gray or navy, very", ())
    assert reading.unknown == ["shiny", "ruff", "no finer", "not red", "very"]
    assert reading.colours == ["grey", "blue"]
    assert values_for(reading.wishes, {}) == {"regularity": 8}


def test_opposites_are_refused():
    with pytest.raises(BadInput, match="'chunky' and 'very fine' ask for opposite ends of coarse"):
        values("very fine, chunky")


def test_a_librarys_own_attributes_are_words():
    own = [
        new_attribute("Gloss", low="Matte", high="Glossy"),
        new_attribute("Color", low="Black", high="Very much"),
        new_attribute("Hardness", low="Hard", high="Soft"),
        new_attribute("Graininess", low="Dull"),
        new_attribute("Sparkle", low="Dull"),
    ]
    text = "very matte, color, more hardness, low graininess, dull, black"
    assert values(text, attributes=own) == {"gloss": 1, "color": 8, "hardness": 3, "graininess": 2}
    assert (read_words(text, own).unknown, read_words(text, own).colours) == (["dull"], ["black"])
    assert values("soft", attributes=own) == values("soft")


TERMS = [
    *(word for _, words in vocabulary.MEANINGS for word in words.split(", ")),
    *(word for words in vocabulary.MODIFIER_GROUPS.values() for word in words.split(", ")),
    *vocabulary.COLOURS,
    *vocabulary.FILLER,
    *vocabulary.BREAKS,
    *vocabulary.ALTERNATIVES,
]


@given(st.lists(st.sampled_from([*TERMS, ","]) | st.text(max_size=4), max_size=12))
def test_any_text_stays_on_the_scale(words):
    wishes = read_words(" ".join(words), ()).wishes
    found = values_for([wish._replace(is_said=False) for wish in wishes], {})
    assert all(key in PRIOR_ATTRIBUTES and 1 <= value <= 9 for key, value in found.items())


def test_each_term_has_one_meaning():
    assert len(TERMS) == len(set(TERMS))
    assert tuple(vocabulary.COLOUR_WORDS) == COLOUR_NAMES
    assert all(values(word) == meaning for word, meaning in vocabulary.WORDS.items())


def test_the_manual_lists_exactly_the_vocabulary():
    page = (Path(__file__).parents[2] / "docs/vocabulary.md").read_text()
    tables = {
        section.partition("\n")[0]: re.findall(r"^\| (.*) \| (.*) \|$", section, re.M)[1:]
        for section in page.split("\n## ")
    }
    assert tables["Words"] == [
        (words, " ".join(f"`{key}={value}`" for key, value in meaning.items()))
        for meaning, words in vocabulary.MEANINGS
    ]
    assert tables["Colours"] == list(vocabulary.COLOUR_WORDS.items())
    assert tables["Modifiers"] == [
        (words, f"{values(words.split(', ')[0] + ' regular')['regularity']:.2g}")
        for words in vocabulary.MODIFIER_GROUPS.values()
    ]
    assert ", ".join(vocabulary.FILLER) in " ".join(page.split())
