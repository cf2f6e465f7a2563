"""Answers requests to classify, in the process that owns torch."""

from collections.abc import Callable, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import ExitStack
from functools import lru_cache, partial

from texsense.classifiers.answers import Outcome
from texsense.classifiers.backlog import MAX_WAITING_REQUESTS, Backlog
from texsense.classifiers.cards import Model
from texsense.classifiers.classifier import Classifier
from texsense.classifiers.described import joined
from texsense.classifiers.heatmap import HEATMAP_IMAGES, Heatmap, heatmap
from texsense.features.describing import features_now
from texsense.runtime.library import Library

_MODELS_KEPT = 16


class ClassifierService:
    """Its methods return at once."""

    def __init__(self, library: Library) -> None:
        self._library = library
        self._backlog = Backlog()
        self._requests = ThreadPoolExecutor(MAX_WAITING_REQUESTS, "request")
        # One at a time: each holds dozens of decoded images, and must not crowd out labels.
        self._heatmaps = ThreadPoolExecutor(1, "heatmap")
        self._classifier = lru_cache(_MODELS_KEPT)(partial(Classifier, library))

    def classify(self, model: Model, images: Sequence[bytes]) -> Future[list[Outcome]]:
        """An image that can't be decoded has an error in its place."""

        def answer(classifier: Classifier) -> list[Outcome]:
            columns = [
                features_now(self._library, descriptor, images, classifier.weights)
                for descriptor in model.card.method.descriptors
            ]
            return list(map(classifier.outcome, joined(columns)))

        return self._submit(self._requests, model, answer, len(images), sum(map(len, images)))

    def heatmap(self, model: Model, image: bytes, label: str | None) -> Future[Heatmap]:
        answer = partial(heatmap, content=image, label=label)
        return self._submit(self._heatmaps, model, answer, HEATMAP_IMAGES, len(image))

    def _submit[T](
        self,
        threads: ThreadPoolExecutor,
        model: Model,
        answer: Callable[[Classifier], T],
        images: int,
        size: int,
    ) -> Future[T]:
        def run(place: ExitStack) -> T:
            with place:
                classifier = self._classifier(model)
                classifier.check_weights()
                return answer(classifier)

        with ExitStack() as stack:
            ticket = stack.enter_context(self._backlog.ticket())
            self._backlog.add(ticket, requests=1, images=images, bytes=size)
            return threads.submit(run, stack.pop_all())
