"""Joins the images of concurrent requests into batches for one backbone."""

import logging
import threading
from collections import deque
from concurrent.futures import Future, ThreadPoolExecutor

import numpy as np
from numpy.typing import NDArray

from texsense.features.cache import Vector
from texsense.vision.backbones.extractor import TUNING_IMAGES, Extractor

Pixels = NDArray[np.uint8]

logger = logging.getLogger(__name__)


class Batcher:
    """A free lane takes what is waiting at once. Batches form only while every lane is busy."""

    def __init__(self, extractor: Extractor) -> None:
        self.extractor = extractor
        self.tuning = False
        self._lock = threading.Lock()
        self._waiting: deque[tuple[Pixels, Future[Vector]]] = deque()
        self._lanes = ThreadPoolExecutor(thread_name_prefix="inference")
        self._busy_lanes = 0
        self._samples: dict[bytes, Pixels] | None = {}

    def submit(self, pixels: Pixels) -> Future[Vector]:
        answer: Future[Vector] = Future()
        with self._lock:
            self._waiting.append((pixels, answer))
            if self._busy_lanes < self.extractor.parallel_batches:
                self._busy_lanes += 1
                self._lanes.submit(self._drain)
            self._keep_sample(pixels)
        return answer

    def _drain(self) -> None:
        while batch := self._next_batch():
            images, answers = zip(*batch, strict=True)
            try:
                vectors = self.extractor.embed(np.stack(images))
            except Exception as error:
                for answer in answers:
                    answer.set_exception(error)
            else:
                for answer, vector in zip(answers, vectors, strict=True):
                    answer.set_result(vector)

    def _next_batch(self) -> list[tuple[Pixels, Future[Vector]]]:
        with self._lock:
            size = min(len(self._waiting), self.extractor.batch_size)
            if size == 0:
                self._busy_lanes -= 1
            return [self._waiting.popleft() for _ in range(size)]

    def _keep_sample(self, pixels: Pixels) -> None:
        """Distinct ones, since a faster form that is right on one repeated image proves little."""
        if self._samples is None:
            return
        self._samples[pixels.tobytes()] = pixels
        if len(self._samples) == TUNING_IMAGES:
            samples, self._samples = np.stack(list(self._samples.values())), None
            self.tuning = True
            threading.Thread(target=self._tune, args=(samples,), daemon=True).start()

    def _tune(self, samples: Pixels) -> None:
        try:
            if not self.extractor.tune(samples):
                self._samples = {}
        except Exception:
            logger.exception("Tuning %s failed; it keeps its runtime", self.extractor.spec.name)
        finally:
            self.tuning = False
