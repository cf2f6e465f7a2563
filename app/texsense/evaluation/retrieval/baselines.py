"""Search by the target's image, with any descriptor of the registry."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np

from texsense.catalog.browse import Texture
from texsense.catalog.files import read_main_file
from texsense.errors import TexsenseError, Unavailable
from texsense.evaluation.retrieval.ranking import Floats, squared_distances
from texsense.evaluation.retrieval.stimuli import Stimuli
from texsense.features.cache import Vector
from texsense.features.describing import describer_for, extractor_for
from texsense.features.descriptors import ImportDescriptor, get_descriptor
from texsense.features.extraction import Describer, Reader, extract_features, order_of
from texsense.features.handcrafted import HandcraftedDescriber
from texsense.features.network_part import NetworkDescriptor
from texsense.runtime.library import Library
from texsense.vision.parts import ImageDescriptor

# They describe neighbouring pixels, in as many values at any size.
_AT_THE_STIMULUS_SIZE = ("glcm", "lbp")


def distances_by_descriptor(
    library: Library,
    name: str,
    textures: Sequence[Texture],
    stimuli: Stimuli,
    on_progress: Callable[[int, int], None],
) -> tuple[Floats, str]:
    """Squared distances between the textures, and the descriptor's parameters."""
    descriptor, settings = get_descriptor(name), ""
    describer: Describer
    if isinstance(descriptor, ImportDescriptor):
        describer = _Measurer(library, descriptor)
    else:
        part = descriptor.part
        if stimuli.size and name in _AT_THE_STIMULUS_SIZE:
            part = part.model_copy(update={"size": stimuli.size})
        if isinstance(part, ImageDescriptor):
            describer = HandcraftedDescriber(part)
        else:
            assert isinstance(part, NetworkDescriptor)
            describer = _Network(library, part, descriptor.weights)
        fields = part.model_dump(mode="json", exclude={"kind"})
        settings = "".join(f", {key} {value}" for key, value in fields.items() if value)
    readers = {each.digest: partial(read_main_file, library, each.id) for each in textures}
    rows = dict(
        extract_features(library.database, stimuli.shown_to(describer), readers, on_progress)
    )
    vectors = np.stack([_vector(texture, rows.pop(texture.digest)) for texture in textures])
    parameters = f"{descriptor.description} {vectors.shape[1]:,} values{settings}."
    return squared_distances(vectors), parameters


def _vector(texture: Texture, row: Vector | TexsenseError) -> Vector:
    """Among fewer textures than the other methods search, a baseline would not be comparable."""
    if isinstance(row, TexsenseError):
        raise Unavailable(f"{texture.name} can't be read. {row.cause}", mend=row.mend)
    return row


@dataclass(frozen=True)
class _Network:
    """Taken from the pool only for images that the cache lacks, so a repeat starts no runtime."""

    library: Library
    part: NetworkDescriptor
    weights: Path | None

    @property
    def cache_key(self) -> str:
        return extractor_for(self.library, self.part, self.weights).cache_key

    @property
    def order(self) -> dict[str, Any] | None:
        return order_of(extractor_for(self.library, self.part, self.weights))

    def embed_all(self, sources: Sequence[Reader], /) -> Iterator[Vector | TexsenseError]:
        with describer_for(self.library, self.part, self.weights) as describer:
            yield from describer.embed_all(sources)


@dataclass(frozen=True)
class _Measurer:
    library: Library
    descriptor: ImportDescriptor

    @property
    def cache_key(self) -> str:
        return self.descriptor.key

    def embed_all(self, sources: Sequence[Reader], /) -> Iterator[Vector | TexsenseError]:
        for source in sources:
            try:
                yield self.descriptor.of_file(self.library, source())
            except TexsenseError as error:
                yield error
