from functools import partial

import numpy as np
import pytest
from scipy.special import softmax
from sklearn.covariance import ledoit_wolf_shrinkage
from sklearn.discriminant_analysis import LinearDiscriminantAnalysis
from sklearn.linear_model import LogisticRegression, RidgeClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

from tests.vision.labelled import awkward, clusters, exact
from texsense.vision.heads.linear import Logistic, Ridge, ShrinkageLda
from texsense.vision.heads.svm import Svm
from texsense.vision.parts import Labelled

SHAPES = pytest.mark.parametrize("shape", [(60, 8), (30, 90)], ids=["tall", "wide"])


def scores(head, data, new):
    return head.scores(head.fit(data), new.features)


@SHAPES
def test_logistic_regression_is_scikit_learns(shape):
    data, new = clusters(*shape, apart=0.4), clusters(*shape, seed=1, apart=0.4)
    head = LogisticRegression(alpha=2, tol=1e-9, max_iter=999, class_weight="balanced")
    theirs = make_pipeline(StandardScaler(), head)
    expected = theirs.fit(exact(data), data.targets).predict_proba(exact(new))
    np.testing.assert_allclose(softmax(scores(Logistic(c=0.5), data, new), 1), expected, atol=2e-3)


@pytest.mark.parametrize(("shape", "weights"), [((60, 8), "balanced"), ((30, 2500), None)])
def test_ridge_is_scikit_learns(shape, weights):
    data, new = clusters(*shape), clusters(*shape, seed=1)
    theirs = make_pipeline(StandardScaler(), RidgeClassifier(0.3 * shape[1], class_weight=weights))
    expected = theirs.fit(exact(data), data.targets).decision_function(exact(new))
    ours = scores(Ridge(alpha=0.3, balanced=bool(weights)), data, new)
    np.testing.assert_allclose(ours, expected, atol=1e-4)


@pytest.mark.parametrize("kind", [Ridge, Logistic, partial(Svm, kernel="rbf")])
def test_balance_helps_a_small_class_and_changes_nothing_for_even_ones(kind):
    data, new = (clusters(160, 200, seed=seed, apart=0.35) for seed in (0, 1))

    def both(*sizes):
        rows = np.concatenate(
            [np.flatnonzero(data.targets == at)[:n] for at, n in enumerate(sizes)]
        )
        part = Labelled(data.features[rows], data.targets[rows])
        return (scores(kind(balanced=balanced), part, new) for balanced in (True, False))

    np.testing.assert_array_equal(*both(9, 9, 9))
    balanced, plain = (np.mean(each.argmax(1) == new.targets) for each in both(40, 40, 5))
    assert balanced > plain


@SHAPES
@pytest.mark.parametrize("shrinkage", [0.3, None])
def test_shrinkage_lda_is_scikit_learns(shape, shrinkage):
    data, new = clusters(*shape, apart=0.3), clusters(*shape, seed=1, apart=0.3)
    means = np.array([exact(data)[data.targets == target].mean(0) for target in range(3)])
    amount = shrinkage or ledoit_wolf_shrinkage(exact(data) - means[data.targets])
    theirs = LinearDiscriminantAnalysis("lsqr", amount).fit(exact(data), data.targets)
    ours = scores(ShrinkageLda(shrinkage=shrinkage, standardize=False), data, new)
    np.testing.assert_allclose(softmax(ours, 1), theirs.predict_proba(exact(new)), atol=1e-3)


def test_a_feature_that_was_constant_in_training_has_no_say():
    data = clusters(30, 5)
    data.features[:, 2] = 0.1
    changed = Labelled(data.features + np.float32([0, 0, 1e4, 0, 0]), data.targets)
    np.testing.assert_array_equal(scores(Ridge(), data, changed), scores(Ridge(), data, data))


@pytest.mark.filterwarnings("error", "ignore::ResourceWarning")
@pytest.mark.parametrize(
    "head",
    [
        *(Logistic(), Ridge(), ShrinkageLda(), ShrinkageLda(shrinkage=0)),
        *(Svm(), Svm(against="rest"), Svm(kernel="rbf"), Svm(kernel="chi-squared", against="rest")),
    ],
    ids=lambda head: head.kind,
)
def test_heads_cope_with_tiny_and_constant_sets(head):
    for name, data, distinct in awkward():
        found = scores(head, data, data)
        assert found.shape == (len(data.targets), data.classes), name
        assert np.isfinite(found).all(), name
        assert not distinct or (found.argmax(1) == data.targets).all(), name
