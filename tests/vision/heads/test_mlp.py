import numpy as np
import pytest
from sklearn.discriminant_analysis import LinearDiscriminantAnalysis

from texsense.vision.heads import MlpHead, MlpSettings, fit_mlp

NAMES = np.array(["wood", "fabric", "stone"])


def clusters(rows, *, seed, spread=1.0):
    """Far from the origin and unevenly scaled, as pooled backbone features are."""
    centres = np.random.default_rng(0).normal(size=(3, 12))
    classes = np.arange(rows) % 3
    points = centres[classes] + spread * np.random.default_rng(seed).normal(size=(rows, 12))
    return (points * np.linspace(1, 5, 12) + 100).astype(np.float32), NAMES[classes].tolist()


def test_comes_near_the_best_classifier_for_gaussian_clusters():
    training, (features, labels) = clusters(300, seed=1, spread=1.5), clusters(3000, seed=2)
    best = LinearDiscriminantAnalysis().fit(*training).score(features, labels)
    head = fit_mlp(*training, settings=MlpSettings(epochs=40))
    assert np.mean(np.array(head.predict(features)) == labels) > best - 0.04


@pytest.mark.parametrize("rows", [2, 3, 33, 65])
def test_learns_tiny_sets_and_sets_that_leave_one_row_over(rows):
    features, labels = clusters(rows, seed=3, spread=0.1)
    assert fit_mlp(features, labels).predict(features) == labels


def test_constant_features_give_finite_probabilities():
    features = np.ones((4, 5), np.float32)
    probabilities = fit_mlp(features, ["a", "b", "a", "b"]).probabilities(features)
    np.testing.assert_allclose(probabilities, 0.5, atol=0.1)


def test_the_seed_decides_the_head_and_saving_keeps_it():
    features, labels = clusters(40, seed=4)
    first, again, other = (
        fit_mlp(features, labels, seed=seed, settings=MlpSettings(epochs=3)) for seed in (1, 1, 2)
    )
    assert first.to_files() == again.to_files() != other.to_files()
    loaded = MlpHead.from_files(first.to_files())
    assert loaded.classes == ("fabric", "stone", "wood")
    np.testing.assert_array_equal(loaded.probabilities(features), first.probabilities(features))
    np.testing.assert_allclose(loaded.probabilities(features).sum(axis=1), 1)
