import numpy as np
import pytest
from scipy.stats import multivariate_normal

from texsense.vision.regression import process
from texsense.vision.regression.design import most_informative
from texsense.vision.regression.kernels import block_distances, likeness


def sample(seed, rows=40):
    """Two blocks of features, of which the first alone decides the target."""
    rng = np.random.default_rng(seed)
    points = rng.normal(size=(rows, 4)).astype(np.float32)
    kernels = [likeness(apart) for apart in block_distances(points, points, [2, 2])]
    votes = rng.integers(1, 20, rows).astype(float)
    return kernels, 5 + points[:, 0] + rng.normal(size=rows) / np.sqrt(votes), votes


@pytest.mark.parametrize("seed", range(3))
def test_held_out_values_equal_fits_that_leave_each_row_out(seed, monkeypatch):
    kernels, targets, votes = sample(seed)
    monkeypatch.setattr(process, "_tune", lambda *_: [np.array([0.7, 0.2]), np.array([0.1, 0.5])])
    fit = process.fit_process(kernels, np.ones(2), targets, votes)
    for row in range(len(targets)):
        rest = np.arange(len(targets)) != row
        signal = 0.7 * kernels[0].astype(float) + 0.2 * kernels[1] + process._LEVEL_VARIANCE
        noisy = (signal + np.diag(0.1 + 0.5 / votes))[rest][:, rest]
        centred = np.linalg.solve(noisy, targets[rest] - targets.mean())
        expected = targets.mean() + signal[row, rest] @ centred
        assert fit.held_out[row] == pytest.approx(expected, abs=1e-4)


def test_tuning_finds_the_most_probable_weights():
    kernels, targets, votes = sample(0, rows=80)
    kernels, targets = np.array(kernels, float), (targets - targets.mean()) / targets.std()
    noises, shares = np.stack([np.ones(80), 1 / votes]), np.array([0.5, 0.5])
    best = np.concatenate(process._tune(kernels, noises, shares, targets))

    def probability(weights):
        covariance = np.tensordot(weights[:2], kernels, 1) + np.diag(weights[2:] @ noises)
        stray = np.log(weights / [*shares, *process._NOISE]) / process._SPREAD
        likelihood = multivariate_normal(cov=covariance + process._LEVEL_VARIANCE).logpdf(targets)
        return likelihood - stray @ stray / 2

    assert best[0] > 10 * best[1]
    for step in (*np.eye(4), *-np.eye(4)):
        assert probability(best * 1.5**step) < probability(best)


def test_picks_go_to_the_unseen_clusters_before_an_outlier():
    rng = np.random.default_rng(0)
    clusters = np.repeat([0, 1, 2], 20)
    points = np.vstack([6 * np.eye(3)[clusters] + rng.normal(0, 0.1, (60, 3)), [[-9, -9, -9]]])
    kernel = likeness(block_distances(points, points, [3])[0])
    picks = most_informative(kernel, observed=3, count=100)
    assert sorted(clusters[np.add(picks[:2], 3)]) == [1, 2]
    assert sorted(picks) == list(range(58))
