"""The words that a search understands. docs/vocabulary.md lists them for users."""

from typing import Literal, NamedTuple

# A word's first attribute is what it says; any others are what it suggests.
# Coarseness and roughness run against their names: 1 is coarse, and 1 is rough.
MEANINGS: list[tuple[dict[str, float], str]] = [
    ({"contrast": 8}, "contrast, contrasty, contrasting, bold, punchy, strong, striking, graphic"),
    ({"contrast": 9}, "stark, harsh, dramatic"),
    ({"contrast": 2}, "subtle, faint, muted, subdued, faded, washed out, gentle, understated"),
    ({"contrast": 2, "roughness": 7}, "soft, flat"),
    (
        {"repetitiveness": 8},
        "repetitive, repetitiveness, repetition, repeating, repeated, repeat, recurring, rhythmic, "
        "patterned",
    ),
    ({"repetitiveness": 8, "regularity": 8}, "periodic, tiled, tessellated, tesselated"),
    (
        {"repetitiveness": 9, "regularity": 9, "directionality": 4},
        "grid, gridded, lattice, mesh, chequered, checkered, checked, plaid, tartan, honeycomb",
    ),
    ({"repetitiveness": 8, "regularity": 8, "coarseness": 7}, "woven, weave, knitted, knit"),
    ({"repetitiveness": 7, "directionality": 3}, "dotted, dots, spotted, spotty, polka dot"),
    ({"repetitiveness": 2}, "nonrepetitive, aperiodic, unpatterned"),
    ({"granularity": 8}, "granular, granularity, grainy, graininess, granulated, grains"),
    ({"granularity": 8, "coarseness": 7}, "sandy, powdery"),
    ({"granularity": 8, "roughness": 3}, "gritty"),
    (
        {"granularity": 8, "coarseness": 4, "roughness": 3, "randomness": 7},
        "gravelly, pebbly, pebbled",
    ),
    ({"granularity": 8, "randomness": 7}, "speckled, flecked, stippled, freckled, noisy"),
    ({"granularity": 2}, "nongranular, grainless"),
    ({"randomness": 8}, "random, randomness, scattered, haphazard, unpredictable"),
    ({"randomness": 8, "regularity": 2}, "chaotic, messy, jumbled, tangled, wild"),
    ({"randomness": 7, "regularity": 3}, "organic, natural"),
    ({"randomness": 2}, "nonrandom, predictable, systematic, deliberate"),
    (
        {"coarseness": 2},
        "coarse, coarseness, coarse grained, chunky, large, big, large scale, broad, blocky",
    ),
    ({"coarseness": 8}, "fine, fineness, fine grained, small, small scale, delicate"),
    ({"coarseness": 9}, "tiny, minute"),
    (
        {"feature_density": 8},
        "dense, density, feature density, crowded, packed, tight, compact, detailed, detail",
    ),
    ({"feature_density": 8, "structural_complexity": 7}, "busy, cluttered"),
    ({"feature_density": 2}, "sparse, open, airy, spacious, loose, empty"),
    ({"directionality": 8}, "directional, directionality, direction, oriented, orientated"),
    (
        {"directionality": 8, "local_direction_consistency": 8},
        "linear, lined, lines, parallel, streaked, streaky, brushed, layered, anisotropic",
    ),
    (
        {"directionality": 9, "local_direction_consistency": 9, "repetitiveness": 8},
        "striped, stripy, stripey, stripes, banded, ribbed, ridged, grooved, corrugated, pleated",
    ),
    ({"directionality": 2}, "nondirectional, directionless, isotropic"),
    (
        {"structural_complexity": 8},
        "complex, complexity, structural complexity, complicated, intricate, elaborate, ornate",
    ),
    ({"structural_complexity": 2}, "simple, basic"),
    (
        {"structural_complexity": 2, "feature_density": 3, "contrast": 3},
        "plain, minimal, minimalist, featureless, blank, calm, quiet",
    ),
    ({"roughness": 2}, "rough, roughness, rugged, abrasive, raw, unfinished, textured"),
    ({"roughness": 2, "coarseness": 3}, "bumpy, lumpy, craggy, jagged, rocky, knobbly, knobby"),
    ({"roughness": 3, "granularity": 7}, "pitted, porous"),
    ({"roughness": 3, "regularity": 3}, "weathered, worn, distressed, rustic, cracked, wrinkled"),
    ({"roughness": 8}, "meticulous, refined, polished, sleek, silky, slick"),
    ({"roughness": 8, "coarseness": 8}, "smooth, smoothness"),
    (
        {"regularity": 8},
        "regular, regularity, orderly, ordered, neat, tidy, organised, organized, structured",
    ),
    ({"regularity": 8, "randomness": 2}, "geometric, symmetrical, symmetric, precise"),
    (
        {"regularity": 2},
        "irregular, irregularity, disordered, disorderly, disorganised, disorganized, "
        "unstructured, freeform",
    ),
    (
        {"local_direction_consistency": 8},
        "locally directional, local direction consistency, aligned, combed, fibrous, flowing",
    ),
    (
        {"local_direction_consistency": 8, "directionality": 4, "regularity": 3},
        "swirly, swirling, swirled, wavy, curved, curly, rippled",
    ),
    ({"homogeneity": 8}, "homogeneous, homogenous, homogeneity, uniform, even, consistent"),
    ({"homogeneity": 2}, "heterogeneous, inhomogeneous, uneven, varied, inconsistent"),
    (
        {"homogeneity": 2, "regularity": 3},
        "patchy, blotchy, mottled, stained, cloudy, marbled, dappled",
    ),
]
WORDS = {word: values for values, words in MEANINGS for word in words.split(", ")}

# Beside the colours' own names.
COLOUR_WORDS = {
    "red": "reddish, crimson, scarlet, maroon, burgundy",
    "orange": "amber, tangerine",
    "yellow": "yellowish, gold, golden, mustard",
    "green": "greenish, olive",
    "teal": "turquoise, cyan, aqua",
    "blue": "bluish, blueish, navy, azure",
    "purple": "purplish, violet, lilac, mauve",
    "pink": "pinkish, magenta",
    "brown": "brownish, chocolate, umber",
    "beige": "tan, cream, khaki",
    "white": "whitish, off white",
    "grey": "gray, greyish, grayish, silver",
    "black": "blackish",
}
COLOURS = {
    word: name for name, others in COLOUR_WORDS.items() for word in (name, *others.split(", "))
}


class Modifier(NamedTuple):
    # "scales" multiplies a word's distance from the middle, and "moves" makes it relative.
    effect: Literal["scales", "negates", "moves"]
    factor: float


MODIFIER_GROUPS = {
    Modifier("scales", 4 / 3): "very, highly, extremely, really, super, much, a lot, lots, far, so",
    Modifier("scales", 1): "high",
    Modifier("scales", 2 / 3): "fairly, quite, rather, moderately, mostly, pretty",
    Modifier("scales", 1 / 3): "slightly, somewhat, mildly, a bit, a little, a touch, some",
    Modifier("scales", 0): "medium, moderate, average",
    Modifier("negates", 1): "not, no, non, without, neither, low",
    Modifier("negates", 4 / 3): "not at all, zero",
    Modifier("negates", 2 / 3): "hardly, barely, little",
    Modifier("negates", 1 / 3): "not too, not very, not so, not much, not that",
    Modifier("moves", 1): "more, higher",
    Modifier("moves", -1): "less, lower, fewer, too",
}
MODIFIERS = {word: kind for kind, words in MODIFIER_GROUPS.items() for word in words.split(", ")}

# "Not rough or grainy" negates both.
ALTERNATIVES = ("or", "nor")
# A modifier doesn't reach past these.
BREAKS = ("and", "but", "yet")
FILLER = (
    *("a", "an", "the", "this", "that", "it", "is", "i", "me", "want", "need", "find", "show"),
    *("please", "something", "like", "with", "of", "in", "to", "also", "look", "looks", "looking"),
    *("texture", "textures", "surface", "surfaces", "pattern", "patterns", "material", "materials"),
    *("image", "images", "colour", "color", "coloured", "colored"),
)
