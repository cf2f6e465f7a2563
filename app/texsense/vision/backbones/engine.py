"""One backbone on one device: float32 at first, and a faster form once one has passed its check."""

import logging
import threading
from pathlib import Path

import numpy as np

from texsense.errors import Unavailable
from texsense.vision.backbones.machine import Form, describe_hardware, eager_form
from texsense.vision.backbones.records import fingerprint
from texsense.vision.backbones.runtime import Features, Pixels, Runtime
from texsense.vision.backbones.spec import BackboneSpec
from texsense.vision.backbones.store import FormStore
from texsense.vision.backbones.tuning import Trial, choose, start_on_torch
lazy from texsense.vision.backbones.network import PooledLayers, load_network
lazy from texsense.vision.backbones.openvino_runtime import OpenVinoRuntime

# Raise this when conversion, quantization or the check changes, so that stored forms are remade.
FORMS_VERSION = 2

logger = logging.getLogger(__name__)


class Engine:
    def __init__(
        self, spec: BackboneSpec, weights: Path, device: str, store: FormStore | None
    ) -> None:
        """Without a store it stays in float32."""
        self.device = device
        self._spec = spec
        self._weights = weights
        self._store = store
        self._verdict = store.verdict() if store else None
        self._loading = threading.RLock()
        self._float32: tuple[PooledLayers, Runtime] | None = None
        self._fast: Runtime | None = None

    @property
    def form(self) -> Form:
        verdict = self._verdict
        return verdict.form if verdict and verdict.form else eager_form(self.device)

    def needs_tuning(self) -> bool:
        """Takes up a verdict that another process has stored meanwhile."""
        if self._store and not self._verdict:
            self._verdict = self._store.verdict()
        return self._store is not None and self._verdict is None

    def run(self, batch: Pixels) -> Features:
        with self._loading:
            fast = self._load_fast()
            runtime = fast or self._load_float32()[1]
        features = runtime.run(batch)
        overflowed = ~np.isfinite(features).all(axis=1)
        if fast and overflowed.any():
            features[overflowed] = self._load_float32()[1].run(batch[overflowed])
        return features

    def try_float32(self, samples: Pixels) -> Trial:
        return Trial.of(self._load_float32()[1], samples)

    def tune(self, reference: Trial) -> None:
        """A lack of disk space or memory leaves float32 in use, and the next call tries again."""
        assert self._store
        try:
            with self._store.lock():
                if not self.needs_tuning():
                    return
                network = self._load_float32()[0]
                verdict, runtime, graph = choose(self._spec, network, self.device, reference)
                self._store.save(verdict, graph)
        except (OSError, MemoryError, Unavailable) as error:
            logger.warning("%s stays in float32 for now: %s", self._spec.name, error)
            return
        with self._loading:
            self._fast, self._verdict = runtime, verdict
            if runtime:
                self._float32 = None

    def _load_float32(self) -> tuple[PooledLayers, Runtime]:
        with self._loading:
            if self._float32 is None:
                network = self._load_network()
                form = eager_form(self.device)
                self._float32 = network, start_on_torch(form, network, self.device, self._spec.size)
            return self._float32

    def _load_fast(self) -> Runtime | None:
        with self._loading:
            if self._fast is None and self._verdict and self._verdict.form:
                self._fast = self._start_stored(self._verdict.form)
                if self._fast:
                    self._float32 = None
            return self._fast

    def _start_stored(self, form: Form) -> Runtime | None:
        if form.engine != "openvino":
            return start_on_torch(form, self._load_network(), self.device, self._spec.size)
        assert self._store
        try:
            graph = self._store.intact_graph()
        except OSError as error:
            logger.warning("%s will be converted again: %s", self._spec.name, error)
            self._store.clear()
            self._verdict = None
            return None
        return OpenVinoRuntime(graph, form.precision)

    def _load_network(self) -> PooledLayers:
        return load_network(self._spec, self._weights)


def form_store(cache_dir: Path, features_key: str, device: str) -> FormStore:
    return FormStore(cache_dir, fingerprint(FORMS_VERSION, features_key, describe_hardware(device)))
