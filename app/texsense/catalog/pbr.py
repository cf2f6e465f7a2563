"""Gathers the maps of a PBR material into one texture, going by their file names."""

import re
import unicodedata
from collections import defaultdict
from collections.abc import Iterable
from typing import NamedTuple, TypedDict

MAIN = "main"

_COLOUR = "color"
_SUFFIXES = {
    _COLOUR: r"(?:base[ _-]?(?:colou?r|map)|colou?r|coll?|diffuse|diff|albedo(?:transparency)?)"
    r"(?:_?(?:var)?\d{1,2})?|b|bc|d",
    "normal": "(?:normal|nor|nrm|norm)(?:[ _-]?(?:gl|dx|opengl|directx|ogl|16))?|n",
    "roughness": "roughness|rough|rgh|r",
    "gloss": "glossiness|gloss|smoothness",
    "metalness": "metalness|metallic|metal|m",
    "specular": "specular(?:level)?|spec(?:_ior)?|reflection|refl|s",
    "displacement": "displacement|disp(?:16)?|height|bump(?:16)?|h",
    "occlusion": "ambient[ _-]?occlusion|occlusion|(?:mixed[ _-])?ao|occ|cavity",
    "opacity": "opacity|alpha|mask|translucency|translucent|transmission",
    "emission": "emission|emissive",
    "packed": "arm|orm|ordp|rough[ _-]ao|occlusionroughnessmetallic|metallicsmoothness|maskmap",
    "other": "fuzz|curvature|thickness|anisotropy(?:_?(?:strength|rotation|level|angle))?",
    "preview": "preview|sphere|cube",
}
# `plaster_rough.jpg` beside `plaster.jpg` is more likely another plaster than a map.
_EVERYDAY_WORDS = frozenset(
    {"rough", "metal", "metallic", "gloss", "bump", "mask", "arm", "fuzz", "color", "colour"}
)
_SIZE = r"(?:[ _.-](?:\d{1,2}k(?:-(?:jpg|png))?|512|1024|2048|4096|8192))?"
# What exporters add after the map's name: a workflow, a colour space, the first UDIM tile.
_TAIL = r"(?(word)(?:_(?:metalness|specular|srgb|raw|acescg))?(?:[._]1001)?)"
_EXTENSION = r"\.(?:jpe?g|png|tiff?|webp|heic|heif|avif|bmp|tga|exr|psd)"
_ROLES = "|".join(f"(?P<{role}>{words})" for role, words in _SUFFIXES.items())
_FILE_NAME = re.compile(
    rf"(?P<base>.*?){_SIZE}(?:(?:^|[ _.-])(?P<word>{_ROLES}))?{_SIZE}{_TAIL}{_EXTENSION}",
    re.IGNORECASE,
)


class FileGroup(TypedDict):
    name: str
    # Each file's role by its path. The first is MAIN, the one that is shown.
    files: dict[str, str]


class _Map(NamedTuple):
    path: str
    base: str
    role: str | None
    word: str


def group_files(paths: Iterable[str]) -> list[FileGroup]:
    """Every path ends up in exactly one group, and most groups are a single file."""
    groups = []
    paths = sorted(paths)
    lowered = {path.lower() for path in paths}
    siblings: dict[tuple[str, str], list[_Map]] = defaultdict(list)
    for path in paths:
        folder, _, name = path.rpartition("/")
        match = _FILE_NAME.fullmatch(name)
        # sample_a to sample_z are a series, in which _d and _n are no maps. No map is called _c.
        if match and not (len(match["word"] or "") == 1 and _is_in_series(path, match, lowered)):
            role = next((role for role in _SUFFIXES if match[role]), None)
            # Maps called just albedo.png and normal.png take their folder's name.
            base = f"{folder}/{match['base']}".strip("/") or name
            word = (match["word"] or "").lower()
            siblings[folder, match["base"].casefold()].append(_Map(path, base, role, word))
        else:
            groups.append(_alone(path))
    for maps in siblings.values():
        material = _material(maps)
        groups.extend([material] if material else (_alone(each.path) for each in maps))
    return sorted(groups, key=lambda group: group["name"])


def _is_in_series(path: str, match: re.Match[str], lowered: set[str]) -> bool:
    place = len(path) - len(match.string) + match.start("word")
    return f"{path[:place]}c{path[place + 1 :]}".lower() in lowered


def _material(maps: list[_Map]) -> FileGroup | None:
    data_maps = [each for each in maps if each.role not in (None, _COLOUR, "preview")]
    colours = [each for each in maps if each.role == _COLOUR]
    unmarked_role = "preview" if colours else _COLOUR
    words = {each.word for each in colours + data_maps}
    is_certain = "n" in words or any(len(w) > 1 and w not in _EVERYDAY_WORDS for w in words)
    colours = colours or [each for each in maps if each.role is None]
    if not (colours and data_maps and is_certain):
        return None
    main = colours[0]
    attached = {each.path: each.role or unmarked_role for each in maps if each is not main}
    return {"name": unicodedata.normalize("NFC", main.base), "files": {main.path: MAIN} | attached}


def _alone(path: str) -> FileGroup:
    return {"name": unicodedata.normalize("NFC", path), "files": {path: MAIN}}
