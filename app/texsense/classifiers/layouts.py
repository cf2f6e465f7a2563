"""What folders say about an image: its class and its split."""

import re
from collections.abc import Collection
from typing import Literal, NamedTuple

from texsense.ratings.files.headings import squashed

Split = Literal["train", "validation", "test"]

KTH, FMD, DTD, GTOS, SOIL = "kth-tips2b", "fmd", "dtd", "gtos-mobile", "soil"

_SPLIT_WORDS: dict[str, Split] = {
    **dict.fromkeys(("train", "training", "trainval"), "train"),
    **dict.fromkeys(("val", "valid", "validate", "validation", "dev"), "validation"),
    **dict.fromkeys(("test", "testing", "eval", "holdout"), "test"),
}
_AROUND_SPLIT = re.compile(r"^(?:seg|data|images?)|(?:set|data|dataset|images?|imgs?|split)$")

_KTH_ONLY = {"aluminiumfoil", "brownbread", "whitebread", "lettuceleaf", "cracker"}
_KTH = _KTH_ONLY | {"corduroy", "cork", "cotton", "linen", "wood", "wool"}
_FMD = {"fabric", "foliage", "glass", "leather", "metal", "paper", "plastic", "stone", "water"}
_SOILS = ("alluvial", "arid", "black", "laterite", "mountain", "red", "yellow")

_BESIDE_IMAGES = ("mask", "masks", "labels", "imdb")
_DEEPEST_LAYOUT = 3


class Layout(NamedTuple):
    """`depth` is the level of the class folders, and `roots` are the folders that hold them."""

    depth: int = 1
    roots: tuple[str, ...] = ("",)


def known_data_set(labels: Collection[str]) -> str | None:
    names = set(map(squashed, labels))
    if len(names) > 2 and names <= _KTH and names & _KTH_ONLY:
        return KTH
    if names == _FMD | {"wood"}:
        return FMD
    if names >= {"banded", "blotchy"}:
        return DTD
    if names >= {"largelimestone", "paintingturf"} and "mudpuddle" not in names:  # as GTOS has
        return GTOS
    return SOIL if names == {f"{soil}soil" for soil in _SOILS} else None


def find_layout(paths: Collection[str]) -> Layout:
    """Looks past train/ and test/, past images/ beside masks/ or labels/, and past a wrapper."""
    folders = {tuple(path.split("/")[:-1]) for path in paths}
    above: tuple[str, ...] = ()
    for level in range(_DEEPEST_LAYOUT):
        inside = [each[level:] for each in folders if each[:level] == above and each[level:]]
        names = {each[0] for each in inside}
        nested = {each[0] for each in inside if each[1:]}
        roots = _class_holders(names, nested)
        if roots:
            return Layout(level + 2, tuple("/".join((*above, root, "")) for root in sorted(roots)))
        if level and known_data_set(names):
            return Layout(level + 1, ("/".join((*above, "")),))
        if len(names) != 1:
            break
        above += tuple(names)
    return Layout()


def _class_holders(names: set[str], nested: set[str]) -> set[str]:
    splits = {name for name in names if split_named(name)}
    if len(splits) > 1 and splits & nested:
        return splits
    rest = {name for name in names if name.lower() not in _BESIDE_IMAGES}
    only_images = [name.lower() for name in rest] in (["image"], ["images"])
    return rest & nested if only_images else set()


def split_named(name: str) -> Split | None:
    """Of a folder or a cell, such as Testing or train_images."""
    return _SPLIT_WORDS.get(_AROUND_SPLIT.sub("", squashed(name)))


def split_in(path: str, label: str) -> Split | None:
    """Of train/wood/a.jpg and wood/train/a.jpg. The innermost counts, in /home/dev/test/ too."""
    names = (name for name in path.split("/")[-2::-1] if squashed(name) != squashed(label))
    return next(filter(None, map(split_named, names)), None)
