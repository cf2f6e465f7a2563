"""Which physical sample an image shows, as far as its folders and its name tell."""

import re
import unicodedata
from collections import Counter, defaultdict
from collections.abc import Mapping
from pathlib import PurePosixPath

from texsense.classifiers.layouts import split_named

_KTH_FILE = re.compile(r"(?<!\d)(\d\d)([a-d])[-_ ]scale[-_ ]\d+[-_ ]im[-_ ]\d", re.IGNORECASE)
_SAMPLE_IN_NAME = re.compile(r"(?<![a-z])sample(?:[-_ ]([a-z])|[-_ ]?(\d{1,3}))[-_ /]", re.I)
# What frames and augmented copies keep of their source's name: clip3_frame12, oak_jpg.rf.5e1f.
_SOURCE_IN_NAME = (
    re.compile(r"(.+?)[-_ .]?(frame|_mp4|_mov)[-_ ]?\d"),
    re.compile(r"(.*\d)[-_ .]?(crop|patch|tile)[-_ ]?\d"),
    re.compile(r"(.+?)([-_ ]aug(?:mented)?[-_ .\d]|\.rf\.)"),
)
# Folders within a class that hold its images and say nothing of them.
_NO_SAMPLE = re.compile(r"(?:image|img|photo|picture|pic|file|original|jpe?g|png|tiff?)s?|data|raw")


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
                if not (split_named(name) or _NO_SAMPLE.fullmatch(name)):
                    return f"{names[candidates[0]]}/{name}"
        if named := _SAMPLE_IN_NAME.search(path):
            return f"{label}/sample_{(named[1] or named[2]).lower()}"
        return by_source.get(path)

    by_source = _shared_sources(labels)
    return {path: kth_sample(path) or sample(path) for path in labels}


def _shared_sources(labels: Mapping[str, str]) -> dict[str, str]:
    """For frames and augmented copies, and for their original if it is there."""
    sources, made_from = {}, set()
    for path, label in labels.items():
        name, label = _plain(PurePosixPath(path).name), _plain(label)
        found = filter(None, (pattern.match(name) for pattern in _SOURCE_IN_NAME))
        # In a class of tiles, the word says nothing.
        source = next((each[1] for each in found if each[2] not in label), None)
        sources[path] = f"{label}/{source or PurePosixPath(name).stem}"
        if source:
            made_from.add(sources[path])
    counts = Counter(source for source in sources.values() if source in made_from)
    return {path: source for path, source in sources.items() if counts[source] > 1}


def _plain(name: str) -> str:
    return unicodedata.normalize("NFC", name).casefold()
