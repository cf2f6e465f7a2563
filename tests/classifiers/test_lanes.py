import multiprocessing
import subprocess
import sys

import numpy as np
import pytest

from tests.classifiers.test_fitting import Given, samples
from texsense.classifiers import lanes
from texsense.classifiers.fitting import fit
from texsense.runtime.jobs.endings import JobCancelled

ENDLESS = {"kind": "mlp", "epochs": 100_000}
ORPHANING = """
import os, numpy
from texsense.classifiers import lanes
from texsense.vision.heads.mlp import Mlp
from texsense.vision.parts import Labelled
lanes.usable_cores, head = lambda: 2, Mlp(epochs=100_000)
kept = lanes.Lanes()
kept.start(head.fit, head, Labelled(numpy.ones((4000, 2)), numpy.arange(4000) % 2))
print(len(lanes.multiprocessing.active_children()), flush=True)
os.kill(os.getpid(), 9)
"""


@pytest.fixture
def two_lanes(monkeypatch):
    monkeypatch.setattr(lanes, "usable_cores", lambda: 2)
    monkeypatch.setattr(lanes, "_LEAST_PRODUCTS", 1)


def fit_watched(on_progress, **tables):
    features, labels, groups = samples(600, 1)  # more than a pipe holds
    given = Given(features, **tables)
    given.on_progress = on_progress
    return fit(given, range(600), labels.tolist(), groups)


@pytest.mark.parametrize("grid", [{}, {"head.hidden": [2, 16]}])
def test_fits_side_by_side_give_the_very_model_of_fits_in_turn(grid, request):
    def count(*_):
        processes.append(len(multiprocessing.active_children()))

    tables, processes = {"head": {"kind": "mlp", "epochs": 5}, "grid": grid}, []
    in_turn = fit_watched(count, **tables)
    others = max(processes)
    request.getfixturevalue("two_lanes")
    side_by_side = fit_watched(count, **tables)

    assert max(processes) == others + 2
    assert (side_by_side.chosen, side_by_side.validation) == (in_turn.chosen, in_turn.validation)
    assert side_by_side.reading.calibration.temperature == pytest.approx(
        in_turn.reading.calibration.temperature
    )
    np.testing.assert_equal(side_by_side.tensors, in_turn.tensors)


def test_cancelling_ends_the_fits(two_lanes):
    def cancel(*_):
        if len(multiprocessing.active_children()) == len(before) + 2:
            raise JobCancelled

    before = multiprocessing.active_children()
    with pytest.raises(JobCancelled):
        fit_watched(cancel, head=ENDLESS)
    assert multiprocessing.active_children() == before


def test_no_fit_outlives_a_killed_process():
    # Standard output ends only when every process that inherited it has.
    killed = subprocess.run([sys.executable, "-c", ORPHANING], capture_output=True, timeout=120)
    assert (killed.returncode, killed.stdout) == (-9, b"1\n")
