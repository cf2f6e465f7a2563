import threading
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest

from tests.support import wait_for
from texsense.features.batcher import Batcher
from texsense.vision.backbones.extractor import TUNING_IMAGES

UNFIT = 9000


class GatedExtractor:
    """An image's features are its pixels. Batches and tuning wait at gates."""

    def __init__(self, batch_size=4, parallel_batches=1):
        self.batch_size, self.parallel_batches = batch_size, parallel_batches
        self.gate, self.tuning_gate = threading.Event(), threading.Event()
        self.batches, self.tunings = [], []

    def embed(self, batch):
        self.batches.append(len(batch))
        assert self.gate.wait(10)
        if (batch < 0).any():
            raise MemoryError
        return batch

    def tune(self, samples):
        self.tunings.append(samples)
        assert self.tuning_gate.wait(10)
        return samples.min() != UNFIT


def test_a_lone_image_runs_at_once_and_those_behind_it_share_batches():
    extractor = GatedExtractor()
    batcher = Batcher(extractor)
    answers = [batcher.submit(np.array([0]))]
    wait_for(lambda: extractor.batches)
    answers += [batcher.submit(np.array([number])) for number in range(1, 7)]
    extractor.gate.set()
    assert [answer.result(10)[0] for answer in answers] == list(range(7))
    assert extractor.batches == [1, 4, 2]


@pytest.mark.parametrize(("batch_size", "lanes"), [(1, 1), (3, 2), (8, 4)])
def test_concurrent_callers_each_get_their_own_answer(batch_size, lanes):
    extractor = GatedExtractor(batch_size, lanes)
    extractor.gate.set()
    extractor.tuning_gate.set()
    batcher = Batcher(extractor)
    with ThreadPoolExecutor(16) as callers:
        answers = callers.map(lambda n: batcher.submit(np.array([n])).result(10)[0], range(500))
        assert list(answers) == list(range(500))
    assert max(extractor.batches) <= batch_size


def test_a_failed_batch_leaves_the_lane_working():
    extractor = GatedExtractor()
    extractor.gate.set()
    batcher = Batcher(extractor)
    assert isinstance(batcher.submit(np.array([-1])).exception(10), MemoryError)
    assert batcher.submit(np.array([1])).result(10)[0] == 1


def test_tuning_runs_once_beside_answers_after_enough_distinct_images():
    extractor = GatedExtractor()
    extractor.gate.set()
    batcher = Batcher(extractor)
    for number in [0] * 2 * TUNING_IMAGES + list(range(3 * TUNING_IMAGES)):
        assert batcher.submit(np.array([number])).result(10)[0] == number
    extractor.tuning_gate.set()
    wait_for(lambda: not batcher.tuning)
    assert [samples.ravel().tolist() for samples in extractor.tunings] == [
        list(range(TUNING_IMAGES))
    ]


def test_images_that_cannot_judge_a_form_give_way_to_later_ones():
    extractor = GatedExtractor()
    extractor.gate.set()
    extractor.tuning_gate.set()
    batcher = Batcher(extractor)
    for first in (UNFIT, 0, 100):
        for number in range(first, first + TUNING_IMAGES):
            batcher.submit(np.array([number])).result(10)
        wait_for(lambda: not batcher.tuning)
    assert [samples.min() for samples in extractor.tunings] == [UNFIT, 0]
