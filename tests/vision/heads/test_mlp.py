import numpy as np
import pytest
from sklearn.discriminant_analysis import LinearDiscriminantAnalysis

from texsense.vision.heads.mlp import Mlp
from texsense.vision.parts import Labelled


def clusters(rows, *, seed, spread=1.0, offset=100):
    """Far from the origin and unevenly scaled, as pooled backbone features are."""
    centres = np.random.default_rng(0).normal(size=(3, 12))
    classes = np.arange(rows) % 3
    points = centres[classes] + spread * np.random.default_rng(seed).normal(size=(rows, 12))
    return (points * np.linspace(1, 5, 12) + offset).astype(np.float32), classes


def labels(head, training, features):
    return head.scores(head.fit(Labelled(*training)), features).argmax(axis=1)


@pytest.mark.parametrize(
    ("ablation", "offset"),
    [({}, 100), ({"relu": False}, 100), ({"batch_norm": False}, 0), ({"hidden": 0}, 0)],
)
def test_comes_near_the_best_classifier_for_gaussian_clusters(ablation, offset):
    training = clusters(300, seed=1, spread=1.5, offset=offset)
    features, truth = clusters(3000, seed=2, offset=offset)
    best = LinearDiscriminantAnalysis().fit(*training).score(features, truth)
    assert np.mean(labels(Mlp(epochs=60, **ablation), training, features) == truth) > best - 0.04


@pytest.mark.parametrize("rows", [2, 3, 33, 65])
def test_learns_tiny_sets_and_sets_that_leave_one_row_over(rows):
    features, truth = training = clusters(rows, seed=3, spread=0.1)
    np.testing.assert_array_equal(labels(Mlp(), training, features), truth)


def test_constant_features_favour_no_class():
    features = np.ones((4, 5), np.float32)
    scores = Mlp().scores(Mlp().fit(Labelled(features, np.array([0, 1, 0, 1]))), features)
    np.testing.assert_allclose(scores[:, 0], scores[:, 1], atol=0.4)


def test_the_seed_decides_the_head():
    first, again, other = (
        Mlp(epochs=3).fit(Labelled(*clusters(40, seed=4), seed))["output.weight"].tolist()
        for seed in (1, 1, 2)
    )
    assert first == again != other
