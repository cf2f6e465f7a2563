import numpy as np
import pytest
from scipy.linalg import eigh, subspace_angles
from scipy.spatial.distance import cdist, pdist
from sklearn.decomposition import PCA
from sklearn.discriminant_analysis import LinearDiscriminantAnalysis
from sklearn.kernel_ridge import KernelRidge
from sklearn.preprocessing import StandardScaler

from tests.vision.labelled import awkward, clusters, exact
from texsense.vision.parts import Labelled
from texsense.vision.reducers.neighbourhood import Nca, agreement_slope
from texsense.vision.reducers.projections import Lda, Pca
from texsense.vision.reducers.scaling import Normalize, Standardize
from texsense.vision.reducers.spectral import SpectralRegression
from texsense.vision.registry import REDUCERS


def reduced(reducer, data, new):
    return reducer.reduce(reducer.fit(data), new.features)


def assert_same_but_for_signs(ours, expected):
    np.testing.assert_allclose(ours * np.sign((ours * expected).sum(0)), expected, atol=1e-3)


def test_scalers():
    data, new = clusters(20, 5), clusters(9, 5, seed=1)
    expected = StandardScaler().fit(exact(data)).transform(exact(new))
    np.testing.assert_allclose(reduced(Standardize(), data, new), expected, atol=1e-5)
    rooted = Normalize(power=0.5).reduce({}, np.float32([[9, -16], [0, 0]]))
    np.testing.assert_allclose(rooted, [[0.6, -0.8], [0, 0]], atol=1e-6)


@pytest.mark.parametrize("shape", [(60, 8), (30, 90)], ids=["tall", "wide"])
@pytest.mark.parametrize("whiten", [False, True])
def test_pca_is_scikit_learns(shape, whiten):
    data, new = clusters(*shape), clusters(*shape, seed=1)
    expected = PCA(5, whiten=whiten, svd_solver="full").fit(exact(data)).transform(exact(new))
    assert_same_but_for_signs(reduced(Pca(components=5, whiten=whiten), data, new), expected)


def test_pca_keeps_only_the_directions_that_the_images_span():
    data = clusters(6, 50)
    twice = Labelled(np.tile(data.features, (2, 1)), np.tile(data.targets, 2))
    assert reduced(Pca(whiten=True), twice, data).shape == (6, 5)


def test_lda_is_scikit_learns():
    data, new = clusters(80, 8, 4), clusters(20, 8, 4, seed=1)
    theirs = LinearDiscriminantAnalysis("eigen").fit(exact(data), data.targets)
    expected = theirs.transform(exact(new) - exact(data).mean(0))
    assert_same_but_for_signs(reduced(Lda(shrinkage=0), data, new), expected)


def test_spectral_regression_fits_the_eigenvectors_of_the_class_graph():
    data, new = clusters(40, 6, 4), clusters(15, 6, 4, seed=1)
    graph = np.equal.outer(data.targets, data.targets) / np.bincount(data.targets)[data.targets]
    leading = eigh(graph - 1 / 40, np.diag(graph.sum(1)))[1][:, -3:]
    scaler = StandardScaler().fit(exact(data))
    ridge = KernelRidge(0.01, kernel="rbf", gamma=1 / (3 * 6))
    expected = ridge.fit(scaler.transform(exact(data)), leading).predict(
        scaler.transform(exact(new))
    )
    ours = reduced(SpectralRegression(), data, new)
    # The eigenvalues are equal, so any rotation of the eigenvectors is as right.
    assert subspace_angles(ours, expected).max() < 1e-4
    np.testing.assert_allclose(pdist(ours), pdist(expected), atol=1e-5)


def test_the_slope_of_nca_is_that_of_its_objective():
    data, weights = clusters(12, 4), np.array([0.2, 0.5, 0.1, 0.3])

    def agreement(weights):
        odds = np.exp(-cdist(exact(data)[:1], exact(data)[1:], "cityblock", w=weights))[0]
        return odds[data.targets[1:] == data.targets[0]].sum() / odds.sum()

    expected = [(agreement(weights + h) - agreement(weights - h)) / 2e-6 for h in np.eye(4) * 1e-6]
    np.testing.assert_allclose(
        agreement_slope(exact(data), data.targets, 0, weights), expected, 1e-5
    )


def test_nca_finds_two_features_that_matter_only_together_among_noise():
    features = np.random.default_rng(0).normal(size=(200, 40)).astype(np.float32)
    data = Labelled(features, (features[:, 7] * features[:, 31] > 0).astype(np.intp))
    assert sorted(Nca(components=2).fit(data)["kept"]) == [7, 31]


@pytest.mark.filterwarnings("error", "ignore::ResourceWarning")
@pytest.mark.parametrize("kind", REDUCERS)
def test_reducers_cope_with_tiny_and_constant_sets(kind):
    reducer = Nca(steps=3) if kind is Nca else kind()
    for name, data, distinct in awkward():
        found = reduced(reducer, data, data)
        assert found.dtype == np.float32, name
        assert found.shape[1] >= 1, name
        assert np.isfinite(found).all(), name
        assert not distinct or kind is Normalize or (found[0] != found[-1]).any(), name
