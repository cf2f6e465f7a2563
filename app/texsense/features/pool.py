"""The backbones that this process holds, shared by its jobs and requests under a memory cap."""

import threading
from collections import OrderedDict
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass

from texsense.features.batcher import Batcher
from texsense.runtime.settings import Settings
from texsense.vision.backbones.extractor import Extractor
from texsense.vision.backbones.spec import BackboneSpec


@dataclass
class _Resident:
    batcher: Batcher
    requests: int = 0
    jobs: int = 0

    @property
    def idle(self) -> bool:
        return not (self.requests or self.jobs or self.batcher.tuning)


class BackbonePool:
    """Makes room by dropping idle backbones, least recently used first, and waiting for requests.

    It never waits for a job or a tuning, which take minutes, so these can take it over the cap.
    """

    def __init__(self, settings: Settings) -> None:
        self._settings = settings
        self._residents: OrderedDict[BackboneSpec, _Resident] = OrderedDict()
        self._changed = threading.Condition()
        # Held while waiting for room, so a stream of requests to one model can't starve another.
        self._turnstile = threading.Lock()

    def extractor(self, spec: BackboneSpec) -> Extractor:
        """The resident one, or one that is not loaded yet and that a lease will take in."""
        with self._changed:
            if resident := self._residents.get(spec):
                return resident.batcher.extractor
        settings = self._settings
        return Extractor(
            spec,
            device=settings.device,
            exact=settings.float32,
            cache_dir=settings.data_dir / "cache",
        )

    @contextmanager
    def lease(self, extractor: Extractor, *, for_job: bool = False) -> Iterator[Batcher]:
        spec = extractor.spec
        with self._turnstile, self._changed:
            self._changed.wait_for(lambda: self._make_room(extractor))
            if spec not in self._residents:
                self._residents[spec] = _Resident(Batcher(extractor))
            self._residents.move_to_end(spec)
            resident = self._residents[spec]
            resident.jobs += for_job
            resident.requests += not for_job
        try:
            yield resident.batcher
        finally:
            with self._changed:
                resident.jobs -= for_job
                resident.requests -= not for_job
                self._changed.notify_all()

    def _make_room(self, extractor: Extractor) -> bool:
        others = {spec: held for spec, held in self._residents.items() if spec != extractor.spec}
        sizes = {spec: held.batcher.extractor.memory_bytes for spec, held in others.items()}
        excess = sum(sizes.values()) + extractor.memory_bytes
        excess -= self._settings.model_memory_mb * 2**20
        for spec, resident in others.items():
            if excess > 0 and resident.idle:
                del self._residents[spec]
                excess -= sizes[spec]
        return excess <= 0 or not any(resident.requests for resident in others.values())


_pools: dict[Settings, BackbonePool] = {}


def backbone_pool(settings: Settings) -> BackbonePool:
    return _pools.setdefault(settings, BackbonePool(settings))
