"""Any descriptor's features: through the cache for jobs, and in shared batches for requests."""

import os
from collections import deque
from collections.abc import Callable, Iterator, Mapping, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import contextmanager
from functools import partial
from pathlib import Path

from texsense.errors import TexsenseError
from texsense.features.batcher import Batcher
from texsense.features.extraction import Describer, Reader, extract_features
from texsense.features.handcrafted import HandcraftedDescriber
from texsense.features.network_part import NetworkDescriptor
from texsense.features.pool import backbone_pool
from texsense.runtime.library import Library
from texsense.vision.backbones.extractor import Extractor
from texsense.vision.parts import Descriptor, ImageDescriptor, Vector

# An image's features, or what is wrong with its file.
Row = Vector | TexsenseError

_decoders = ThreadPoolExecutor(os.process_cpu_count(), "decode")


def extractor_for(library: Library, network: NetworkDescriptor, weights: Path | None) -> Extractor:
    return backbone_pool(library.settings).extractor(network.spec(weights))


@contextmanager
def describer_for(
    library: Library, descriptor: Descriptor, weights: Path | None = None
) -> Iterator[Describer]:
    """A backbone stays loaded until the block ends."""
    if isinstance(descriptor, ImageDescriptor):
        yield HandcraftedDescriber(descriptor)
        return
    assert isinstance(descriptor, NetworkDescriptor)
    extractor = extractor_for(library, descriptor, weights)
    _ = extractor.weights_digest  # a download must not hold up the pool
    with backbone_pool(library.settings).lease(extractor, for_job=True) as batcher:
        yield batcher.extractor


def features_of(
    library: Library,
    descriptor: Descriptor,
    readers: Mapping[str, Reader],
    *,
    weights: Path | None = None,
    on_progress: Callable[[int, int], None] = lambda done, total: None,
) -> Iterator[tuple[str, Row]]:
    """Each digest of `readers` with its row, in any order. Progress counts the uncached ones."""
    with describer_for(library, descriptor, weights) as describer:
        yield from extract_features(library.database, describer, readers, on_progress)


def features_now(
    library: Library, descriptor: Descriptor, images: Sequence[bytes], weights: Path | None = None
) -> list[Row]:
    """For a request: nothing is cached, and a backbone takes other requests' images along."""
    if isinstance(descriptor, ImageDescriptor):
        return list(HandcraftedDescriber(descriptor).embed_all(readers_of(images)))
    assert isinstance(descriptor, NetworkDescriptor)
    extractor = extractor_for(library, descriptor, weights)
    with backbone_pool(library.settings).lease(extractor) as batcher:
        return list(_in_shared_batches(batcher, images))


def readers_of(images: Sequence[bytes]) -> list[Reader]:
    return [partial(bytes, image) for image in images]


def _in_shared_batches(batcher: Batcher, images: Sequence[bytes]) -> Iterator[Row]:
    extractor = batcher.extractor

    def start(image: bytes) -> Future[Vector] | TexsenseError:
        try:
            return batcher.submit(extractor.prepare(image))
        except TexsenseError as error:
            return error

    def finish() -> Row:
        started = in_flight.popleft().result()
        return started if isinstance(started, TexsenseError) else started.result()

    # Enough to keep every lane fed, and no more, so other requests get in between.
    window = (extractor.parallel_batches + 1) * extractor.batch_size
    in_flight: deque[Future[Future[Vector] | TexsenseError]] = deque()
    for image in images:
        if len(in_flight) == window:
            yield finish()
        in_flight.append(_decoders.submit(start, image))
    while in_flight:
        yield finish()
