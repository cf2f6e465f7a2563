"""Every descriptor by name: where its vectors are cached, and how to compute one."""

import re
import tomllib
from dataclasses import dataclass
from functools import cache
from pathlib import Path

from texsense.errors import BadInput, Conflict, TexsenseError
from texsense.features.cache import Vector
from texsense.features.describing import extractor_for, features_now
from texsense.features.handcrafted import HandcraftedDescriber
from texsense.features.kinds import description_of, kind_of
from texsense.features.measures import COLOUR, IMPORT_FEATURES, MEASURED_SIDE, MEASURES
from texsense.features.network_part import NetworkDescriptor
from texsense.features.networks import DINOV2, RecipeNetwork
from texsense.runtime.library import Library
from texsense.runtime.resources import RECIPES
from texsense.vision import parts
from texsense.vision.decoding import decode
from texsense.vision.registry import IMAGE_DESCRIPTORS

DEFAULT_DESCRIPTOR = "measures"

NAMED_NETWORKS: dict[str, tuple[str, RecipeNetwork]] = {
    "dinov2": (
        "Overall look, by the network that estimates learn from.",
        RecipeNetwork(backbone=DINOV2.name, layers=DINOV2.layers, size=DINOV2.size),
    ),
    "vgg16": (
        "VGG16's first fully connected layer, after its ReLU, with ImageNet weights.",
        RecipeNetwork(backbone="vgg16.tv_in1k", layers=("pre_logits.act1",)),
    ),
    "resnet50": (
        "ResNet50's global average pooling, with ImageNet weights.",
        RecipeNetwork(backbone="resnet50.a1_in1k", layers=(5,)),
    ),
}


@dataclass(frozen=True)
class ImportDescriptor:
    """Computed for every texture on import, and cheap enough for any process."""

    name: str
    description: str
    key: str
    # Whether its components have different units, which a distance must even out.
    needs_standardizing: bool

    def cache_key(self, library: Library) -> str | None:
        return self.key

    def of_file(self, library: Library, content: bytes) -> Vector:
        return IMPORT_FEATURES[self.key](decode(content, min_side=MEASURED_SIDE).image)


@dataclass(frozen=True)
class IndexedDescriptor:
    """A part of recipes. An indexing job computes it, in a process that may load torch."""

    name: str
    description: str
    part: parts.Descriptor
    weights: Path | None = None
    needs_standardizing: bool = True

    def cache_key(self, library: Library) -> str | None:
        """As the last indexing noted it, since working it out can take torch and a download."""
        try:
            noted = library.store.read(self._note)
        except FileNotFoundError:
            return None
        return noted.decode() if re.fullmatch(rb"[\w-]+", noted) else None  # it may be damaged

    def note_cache_key(self, library: Library, key: str) -> None:
        library.store.write(self._note, key.encode())

    def of_file(self, library: Library, content: bytes) -> Vector:
        """Anyone who may search can ask for it, so it loads only what the owner indexed with."""
        if not self._is_indexed(library):
            raise not_indexed(self, "The library")
        [row] = features_now(library, self.part, [content], self.weights)
        if isinstance(row, TexsenseError):
            raise row
        return row

    def _is_indexed(self, library: Library) -> bool:
        if (noted := self.cache_key(library)) is None:
            return False
        if isinstance(self.part, parts.ImageDescriptor):
            return HandcraftedDescriber(self.part).cache_key == noted
        assert isinstance(self.part, NetworkDescriptor)
        return extractor_for(library, self.part, self.weights).cache_key == noted

    @property
    def _note(self) -> str:
        return f"descriptors/{self.name}"


Descriptor = ImportDescriptor | IndexedDescriptor


@cache
def descriptors() -> dict[str, Descriptor]:
    listed: list[Descriptor] = [
        ImportDescriptor(
            "measures", "Scale, direction, repetition and tone, as plain measures.", MEASURES, True
        ),
        ImportDescriptor("colour", "Colours alone, whatever the pattern.", COLOUR, False),
        *(IndexedDescriptor(name, *named) for name, named in NAMED_NETWORKS.items()),
        *(
            IndexedDescriptor(kind_of(part), description_of(part), part.model_validate({}))
            for part in IMAGE_DESCRIPTORS
        ),
    ]
    by_name = {descriptor.name: descriptor for descriptor in listed}
    for network, name in _recipes_networks().items():
        about = f"The network that the {name} recipe classifies with."
        by_name.setdefault(name, IndexedDescriptor(name, about, network))
    return by_name


def get_descriptor(name: str) -> Descriptor:
    if name not in descriptors():
        raise BadInput(
            f"There is no descriptor {name!r}.",
            field="descriptor",
            mend=f"Use one of {', '.join(descriptors())}.",
        )
    return descriptors()[name]


def not_indexed(descriptor: Descriptor, subject: str) -> Conflict:
    return Conflict(
        f"{subject} is not indexed for {descriptor.name}.",
        field="descriptor",
        mend=f"Index the library with POST /descriptors/{descriptor.name}/index.",
    )


def _recipes_networks() -> dict[RecipeNetwork, str]:
    """Frozen networks that give a recipe its whole vector, each under its first recipe's name."""
    networks: dict[RecipeNetwork, str] = {}
    for path in sorted(RECIPES.glob("*.toml"), key=lambda path: path.stem):
        table = tomllib.loads(path.read_text("utf-8"))["descriptor"]
        if isinstance(table, dict) and table["kind"] == kind_of(RecipeNetwork):
            network = RecipeNetwork(**table)
            if not network.learns:
                networks.setdefault(network, path.stem)
    return networks
