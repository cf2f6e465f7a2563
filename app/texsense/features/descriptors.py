"""Every descriptor by name: where its vectors are cached, and how to compute one."""

import tomllib
from dataclasses import dataclass
from functools import cache

from texsense.errors import BadInput, Conflict
from texsense.features.cache import Vector
from texsense.features.measures import COLOUR, IMPORT_FEATURES, MEASURED_SIDE, MEASURES
from texsense.features.networks import DINOV2, RecipeNetwork
from texsense.features.pool import backbone_pool
from texsense.runtime.library import Library
from texsense.runtime.resources import RECIPES
from texsense.vision.backbones.spec import BackboneSpec
from texsense.vision.backbones.weights import HUB_FILE, find_publication
from texsense.vision.decoding import decode

DEFAULT_DESCRIPTOR = "measures"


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
class BackboneDescriptor:
    """Computed by an indexing job, in a process that may load torch."""

    name: str
    description: str
    spec: BackboneSpec
    needs_standardizing: bool = True

    def cache_key(self, library: Library) -> str | None:
        """As the last indexing noted it, since working it out can take torch and a download."""
        store = library.store
        return store.read(self._note).decode() if store.exists(self._note) else None

    def note_cache_key(self, library: Library, key: str) -> None:
        library.store.write(self._note, key.encode())

    def of_file(self, library: Library, content: bytes) -> Vector:
        """Never downloads, as anyone who may search can ask for it."""
        pool, noted = backbone_pool(library.settings), self.cache_key(library)
        extractor = pool.extractor(self.spec)
        if not (noted and self._has_weights(library) and extractor.cache_key == noted):
            raise not_indexed(self, "The library")
        with pool.lease(extractor) as batcher:
            return batcher.submit(batcher.extractor.prepare(content)).result()

    def _has_weights(self, library: Library) -> bool:
        from huggingface_hub import try_to_load_from_cache

        if self.spec.weights:
            return True
        repository = find_publication(
            self.spec.name, library.settings.data_dir / "cache"
        ).repository
        return repository is not None and isinstance(
            try_to_load_from_cache(repository, HUB_FILE), str
        )

    @property
    def _note(self) -> str:
        return f"descriptors/{self.name}"


Descriptor = ImportDescriptor | BackboneDescriptor


@cache
def descriptors() -> dict[str, Descriptor]:
    listed: list[Descriptor] = [
        ImportDescriptor(
            "measures", "Scale, direction, repetition and tone, as plain measures.", MEASURES, True
        ),
        ImportDescriptor("colour", "Colours alone, whatever the pattern.", COLOUR, False),
        BackboneDescriptor(
            "dinov2", "Overall look, by the network that estimates learn from.", DINOV2
        ),
    ]
    for path in sorted(RECIPES.glob("*.toml")):
        table = tomllib.loads(path.read_text("utf-8"))["descriptor"]
        about = f"The network that the {path.stem} recipe classifies with."
        listed.append(BackboneDescriptor(path.stem, about, RecipeNetwork(**table).spec(None)))
    return {descriptor.name: descriptor for descriptor in listed}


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
