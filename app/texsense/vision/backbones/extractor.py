import threading
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import asdict, replace
from functools import cached_property, partial
from pathlib import Path

import numpy as np

from texsense.errors import TexsenseError
from texsense.vision.backbones.engine import Engine, form_store
from texsense.vision.backbones.machine import faster_forms, resolve_device
from texsense.vision.backbones.pipeline import Loader, embed_in_order, load_all, square_pixels
from texsense.vision.backbones.records import fingerprint
from texsense.vision.backbones.runtime import Features, Pixels
from texsense.vision.backbones.spec import BackboneSpec
from texsense.vision.backbones.tuning import (
    SMALLEST_TUNED_JOB,
    TUNING_IMAGES,
    can_judge,
    pays_off,
)
from texsense.vision.backbones.weights import digest_weights, find_publication, find_weights
from texsense.vision.decoding import UnreadableImage

__all__ = ["TUNING_IMAGES", "Extractor"]

# Raise this when a change to decoding, resizing or pooling changes the features.
FEATURES_VERSION = 1

_PATCHES_THAT_PAY_OFF = 4 * SMALLEST_TUNED_JOB


class Extractor:
    """Pooled backbone features. Every method is thread-safe.

    Construction does no work. `weights_digest` and `cache_key` find the weights, and raise
    WeightsUnavailable when they can't; the model loads when features are first needed.
    """

    def __init__(
        self, spec: BackboneSpec, *, device: str = "auto", exact: bool = False, cache_dir: Path
    ) -> None:
        self.spec = spec
        self._device = device
        self._exact = exact
        self._cache_dir = cache_dir
        self._lock = threading.Lock()
        self._started: Engine | None = None

    @cached_property
    def weights_digest(self) -> str:
        return digest_weights(self._weights, self._cache_dir)

    @cached_property
    def licence(self) -> str:
        return find_publication(self.spec.name, self._cache_dir).licence

    @property
    def cache_key(self) -> str:
        settings = asdict(replace(self.spec, weights=None))
        return fingerprint(FEATURES_VERSION, settings, self.weights_digest, self._exact)

    @property
    def runtime(self) -> str:
        return self._engine.form.name

    @property
    def parallel_batches(self) -> int:
        return self._engine.form.parallel_batches

    @property
    def batch_size(self) -> int:
        return self._engine.form.batch_size

    @property
    def memory_bytes(self) -> int:
        """An estimate of the weights and working memory once loaded. Asking loads nothing."""
        weights_share = 0.75 if self._engine.form.weight_bits else 1.25
        images = self.parallel_batches * self.batch_size
        return int(weights_share * self._weights_bytes) + images * 400 * self.spec.size**2

    def prepare(self, source: bytes | Path) -> Pixels:
        patches = self.spec.patches
        return square_pixels(source, patches.side if patches else self.spec.size)

    def embed(self, batch: Pixels) -> Features:
        patches, run = self.spec.patches, self._engine.run
        if not patches:
            return run(batch)
        rows = [run(part) for image in batch for part in patches.in_batches(image, self.spec.size)]
        return np.concatenate(rows).reshape(len(batch), -1)

    def embed_all(
        self,
        sources: Sequence[Callable[[], bytes]],
        on_progress: Callable[[int, int], None] | None = None,
    ) -> Iterator[Features | TexsenseError]:
        """One result a source, in order. Sources are called from any thread.

        `on_progress` is given the number done and the total.
        """
        if not sources:
            return
        loaders = [partial(self._load, source) for source in sources]
        sampled = self._tune_on_patches(loaders) if self.spec.patches else self._tune_on(loaders)
        rest = [load for index, load in enumerate(loaders) if index not in sampled]
        results = embed_in_order(rest, self.embed, self.batch_size, self.parallel_batches)
        for index in range(len(sources)):
            result = sampled[index] if index in sampled else next(results)
            if on_progress:
                on_progress(index + 1, len(sources))
            yield result

    def tune(self, samples: Pixels) -> bool:
        """Converts and checks now, unless that is done. False if it takes other images."""
        if self.spec.patches:
            samples = self.spec.patches.one_of_each(samples, self.spec.size)
        distinct = list(_by_content(samples).values())
        if self._engine.needs_tuning():
            if not can_judge(distinct):
                return False
            self._engine.tune(self._engine.try_float32(np.stack(distinct)))
        return True

    @cached_property
    def _weights(self) -> Path:
        return find_weights(self.spec, self._cache_dir)

    @cached_property
    def _weights_bytes(self) -> int:
        """Kept, since a loaded backbone can outlive its file."""
        return self._weights.stat().st_size

    @property
    def _engine(self) -> Engine:
        with self._lock:
            if self._started is None:
                device = resolve_device(self._device)
                store = None if self._exact else form_store(self._cache_dir, self.cache_key, device)
                self._started = Engine(self.spec, self._weights, device, store)
            return self._started

    def _load(self, source: Callable[[], bytes]) -> Pixels | TexsenseError:
        try:
            return self.prepare(source())
        except TexsenseError as error:
            return error
        except OSError as error:
            cause = f"The file can't be read: {error.strerror or error}."
            return UnreadableImage(cause, field="file")

    def _tune_on_patches(self, loaders: Sequence[Loader]) -> dict[int, Features | TexsenseError]:
        """A sample is one patch of an image, so it finishes no image."""
        passes = len(loaders) * len(self.spec.patches or ())
        if self._engine.needs_tuning() and passes >= _PATCHES_THAT_PAY_OFF:
            loaded = load_all([loaders[at] for at in _spread_over(loaders)])
            if images := [item for item in loaded if not isinstance(item, TexsenseError)]:
                self.tune(np.stack(images))
        return {}

    def _tune_on(self, loaders: Sequence[Loader]) -> dict[int, Features | TexsenseError]:
        """Runs samples from all over the job in float32, and returns their results by position."""
        engine = self._engine
        if not engine.needs_tuning() or len(loaders) < SMALLEST_TUNED_JOB:
            return {}
        positions = _spread_over(loaders)
        loaded = dict(zip(positions, load_all([loaders[at] for at in positions]), strict=True))
        errors = {at: item for at, item in loaded.items() if isinstance(item, TexsenseError)}
        images = {at: item for at, item in loaded.items() if not isinstance(item, TexsenseError)}
        distinct = _by_content(images.values())
        if not can_judge(list(distinct.values())):
            rows = [self.embed(image[None])[0] for image in distinct.values()]
        else:
            reference = engine.try_float32(np.stack(list(distinct.values())))
            rows = list(reference.features)
            form = faster_forms(engine.device)[0]
            if pays_off(reference, len(loaders), form, self._weights_bytes):
                engine.tune(reference)
        features = dict(zip(distinct, rows, strict=True))
        return {**errors, **{at: features[image.tobytes()] for at, image in images.items()}}


def _spread_over(loaders: Sequence[Loader]) -> list[int]:
    return list(np.linspace(0, len(loaders) - 1, TUNING_IMAGES, dtype=int).tolist())


def _by_content(images: Iterable[Pixels]) -> dict[bytes, Pixels]:
    return {image.tobytes(): image for image in images}
