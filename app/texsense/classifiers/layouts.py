"""What folders and file names say about an image: its class, its sample and its split."""

import re
import unicodedata
from collections import defaultdict
from collections.abc import Collection, Mapping
from typing import Literal, NamedTuple

from texsense.ratings.files.headings import squashed

Split = Literal["train", "validation", "test"]

KTH, FMD, DTD, GTOS, SOIL = "kth-tips2b", "fmd", "dtd", "gtos-mobile", "soil"

SPLIT_WORDS: dict[str, Split] = {
    **dict.fromkeys(("train", "training", "trainset", "trainingset", "trainval"), "train"),
    **dict.fromkeys(("val", "valid", "validate", "validation", "valset", "dev"), "validation"),
    **dict.fromkeys(("test", "testing", "testset", "eval", "holdout"), "test"),
}

_KTH_ONLY = {"aluminiumfoil", "brownbread", "whitebread", "lettuceleaf", "cracker"}
_KTH = _KTH_ONLY | {"corduroy", "cork", "cotton", "linen", "wood", "wool"}
_FMD = {"fabric", "foliage", "glass", "leather", "metal", "paper", "plastic", "stone", "water"}
_SOILS = ("alluvial", "arid", "black", "laterite", "mountain", "red", "yellow")

_KTH_FILE = re.compile(r"(?<!\d)(\d\d)([a-d])[-_ ]scale[-_ ]\d+[-_ ]im[-_ ]\d", re.IGNORECASE)
_SAMPLE_IN_NAME = re.compile(r"(?<![a-z])sample(?:[-_ ]([a-z])|[-_ ]?(\d{1,3}))[-_ /]", re.I)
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
    splits = {name for name in names if squashed(name) in SPLIT_WORDS}
    if len(splits) > 1 and splits & nested:
        return splits
    rest = {name for name in names if name.lower() not in _BESIDE_IMAGES}
    only_images = [name.lower() for name in rest] in (["image"], ["images"])
    return rest & nested if only_images else set()


def split_in(path: str, label: str) -> Split | None:
    """Of train/wood/a.jpg, and of wood/train/a.jpg."""
    names = (squashed(folder) for folder in path.split("/")[:-1])
    return next((SPLIT_WORDS[n] for n in names if n in SPLIT_WORDS and n != squashed(label)), None)


def kth_sample(path: str) -> str | None:
    """KTH-TIPS2's file names tell the sample wherever the files were moved."""
    found = _KTH_FILE.search(path.rpartition("/")[2])
    return f"{found[1]}/sample_{found[2].lower()}" if found else None


def samples_in(labels: Mapping[str, str]) -> dict[str, str | None]:
    """The sample of each path as CLASS/NAME: a subfolder of its class, or named in its file."""
    known = {_plain(label) for label in labels.values()}
    below: dict[tuple[str, ...], set[str]] = defaultdict(set)
    folders = {path: tuple(map(_plain, path.split("/")[:-1])) for path in labels}
    for path, label in labels.items():
        for end in range(len(folders[path])):
            below[folders[path][: end + 1]].add(label)

    def sample(path: str) -> str | None:
        names, label = folders[path], _plain(labels[path])
        places = range(len(names))
        # The class's folder bears its name, or that of the class it had, or holds no other class.
        candidates = [place for place in places if names[place] == label]
        candidates += [place for place in places if names[place] in known]
        candidates += [place for place in places if len(below[names[: place + 1]]) == 1]
        if candidates:
            for name in names[candidates[0] + 1 :]:
                if squashed(name) not in SPLIT_WORDS:
                    return f"{names[candidates[0]]}/{name}"
        named = _SAMPLE_IN_NAME.search(path)
        return f"{label}/sample_{(named[1] or named[2]).lower()}" if named else None

    return {path: kth_sample(path) or sample(path) for path in labels}


def _plain(name: str) -> str:
    return unicodedata.normalize("NFC", name).casefold()
