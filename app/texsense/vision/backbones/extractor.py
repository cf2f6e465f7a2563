import threading
from collections.abc import Callable, Iterator, Sequence
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray
from PIL import Image

from texsense.errors import TexsenseError
from texsense.vision.backbones.records import fingerprint
from texsense.vision.backbones.spec import TUNING_IMAGES, BackboneSpec
from texsense.vision.backbones.weights import digest_weights, find_publication, find_weights
from texsense.vision.decoding import decode

__all__ = ["TUNING_IMAGES", "Extractor"]

# Raise this when a change to decoding, resizing or pooling changes the features.
FEATURES_VERSION = 1


class Extractor:
    """Pooled backbone features.

    Construction does no work. `weights_digest` and `cache_key` find the weights, and raise
    WeightsUnavailable when they can't; the model loads when features are first needed.
    """

    def __init__(
        self, spec: BackboneSpec, *, device: str = "auto", exact: bool = False, cache_dir: Path
    ) -> None:
        self.spec = spec
        self._exact = exact
        self._cache_dir = cache_dir
        self._lock = threading.Lock()
        self._network: Any = None
        self.parallel_batches = 1
        self.batch_size = 8
        self.runtime = "torch-float32"

    @cached_property
    def _weights(self) -> Path:
        return find_weights(self.spec, self._cache_dir)

    @cached_property
    def weights_digest(self) -> str:
        return digest_weights(self._weights, self._cache_dir)

    @cached_property
    def licence(self) -> str:
        return find_publication(self.spec.name, self._cache_dir).licence

    @cached_property
    def cache_key(self) -> str:
        spec = self.spec
        return fingerprint(
            FEATURES_VERSION, spec.name, self.weights_digest, spec.layers, spec.size, self._exact
        )

    @property
    def memory_bytes(self) -> int:
        return self._weights.stat().st_size

    def prepare(self, source: bytes | Path) -> NDArray[np.uint8]:
        size = self.spec.size
        image = decode(source, min_side=size).image
        return np.asarray(image.resize((size, size), Image.Resampling.BICUBIC))

    def embed(self, batch: NDArray[np.uint8]) -> NDArray[np.float32]:
        import torch

        from texsense.vision.backbones.network import load_network

        with self._lock:
            if self._network is None:
                self._network = load_network(self.spec, self._weights)
        with torch.inference_mode():
            return np.asarray(self._network(torch.tensor(batch)))

    def embed_all(
        self,
        sources: Sequence[Callable[[], bytes]],
        on_progress: Callable[[int, int], None] | None = None,
    ) -> Iterator[NDArray[np.float32] | TexsenseError]:
        """One result a source, in order. `on_progress` is given the number done and the total."""
        for done, read in enumerate(sources, 1):
            try:
                pixels = self.prepare(read())
            except TexsenseError as error:
                yield error
            else:
                yield self.embed(pixels[None])[0]
            if on_progress:
                on_progress(done, len(sources))

    def tune(self, samples: NDArray[np.uint8]) -> None:
        """Float32 is the only runtime so far, so there is nothing to convert."""
