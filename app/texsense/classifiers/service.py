"""Answers requests to classify, in the process that owns torch."""

import os
from collections import deque
from collections.abc import Iterator, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import ExitStack
from functools import lru_cache, partial

from texsense.classifiers.answers import Outcome
from texsense.classifiers.backlog import MAX_WAITING_REQUESTS, Backlog
from texsense.classifiers.cards import Model
from texsense.classifiers.classifier import Classifier
from texsense.errors import TexsenseError
from texsense.features.batcher import Batcher
from texsense.features.cache import Vector
from texsense.features.pool import backbone_pool
from texsense.runtime.library import Library

_HEADS_KEPT = 32


class ClassifierService:
    def __init__(self, library: Library) -> None:
        self._pool = backbone_pool(library.settings)
        self._backlog = Backlog()
        self._requests = ThreadPoolExecutor(MAX_WAITING_REQUESTS, "request")
        self._decoders = ThreadPoolExecutor(os.cpu_count(), "decode")
        self._classifier = lru_cache(_HEADS_KEPT)(partial(Classifier, library))

    def classify(self, model: Model, images: Sequence[bytes]) -> Future[list[Outcome]]:
        """Returns at once. An image that can't be decoded has an error in its place."""
        with ExitStack() as stack:
            ticket = stack.enter_context(self._backlog.ticket())
            self._backlog.add(ticket, requests=1, images=len(images), bytes=sum(map(len, images)))
            return self._requests.submit(self._answer, model, images, stack.pop_all())

    def _answer(self, model: Model, images: Sequence[bytes], place: ExitStack) -> list[Outcome]:
        with place:
            classifier = self._classifier(model)
            with self._pool.lease(classifier.extractor()) as batcher:
                return list(map(classifier.outcome, self._features(batcher, images)))

    def _features(
        self, batcher: Batcher, images: Sequence[bytes]
    ) -> Iterator[Vector | TexsenseError]:
        extractor = batcher.extractor

        def start(image: bytes) -> Future[Vector] | TexsenseError:
            try:
                return batcher.submit(extractor.prepare(image))
            except TexsenseError as error:
                return error

        def finish() -> Vector | TexsenseError:
            started = in_flight.popleft().result()
            return started if isinstance(started, TexsenseError) else started.result()

        # Enough to keep every lane fed, and no more, so other requests get in between.
        window = (extractor.parallel_batches + 1) * extractor.batch_size
        in_flight: deque[Future[Future[Vector] | TexsenseError]] = deque()
        for image in images:
            if len(in_flight) == window:
                yield finish()
            in_flight.append(self._decoders.submit(start, image))
        while in_flight:
            yield finish()
