import numpy as np
import pytest
from sklearn.metrics.pairwise import additive_chi2_kernel, euclidean_distances
from sklearn.multiclass import OneVsRestClassifier
from sklearn.svm import SVC

from tests.vision.labelled import clusters, exact
from texsense.errors import BadInput, TooLarge
from texsense.vision.heads.svm import Svm
from texsense.vision.parts import Labelled


def histograms(rows, classes, seed):
    data = clusters(rows, 30, classes, seed=seed, apart=0.5)
    return Labelled((data.features - 20).clip(min=0), data.targets)


def kernel_matrix(kernel, left, right):
    if kernel == "linear":
        return left @ right.T
    if kernel == "rbf":
        apart, within = (euclidean_distances(rows, right, squared=True) for rows in (left, right))
    else:
        apart, within = (-additive_chi2_kernel(rows, right) for rows in (left, right))
    return np.exp(-2 * apart / within.mean())


@pytest.mark.parametrize("kernel", ["linear", "rbf", "chi-squared"])
@pytest.mark.parametrize("against", ["one", "rest"])
@pytest.mark.parametrize("classes", [2, 4])
def test_scores_are_scikit_learns(kernel, against, classes):
    data, new = histograms(50, classes, seed=0), histograms(300, classes, seed=1)
    head = Svm(kernel=kernel, against=against, c=3, gamma=2, balanced=against == "one")
    ours = head.scores(head.fit(data), new.features)

    counts = np.bincount(data.targets)
    costs = dict(enumerate(counts.max() / counts)) if head.balanced else None
    machine = SVC(C=3, kernel="precomputed", class_weight=costs)
    theirs = machine if against == "one" else OneVsRestClassifier(machine)
    theirs.fit(kernel_matrix(kernel, exact(data), exact(data)), data.targets)
    expected = theirs.decision_function(kernel_matrix(kernel, exact(new), exact(data)))
    if classes == 2:
        clear = np.abs(expected) > 0.01
        np.testing.assert_array_equal(ours.argmax(1)[clear], expected[clear] > 0)
    else:
        # The solver stops within a tolerance, so a margin next to zero may vote either way.
        assert np.mean(np.abs(ours - expected) < 0.01) > 0.99


def test_chi_squared_refuses_negative_features():
    with pytest.raises(BadInput, match="histograms"):
        Svm(kernel="chi-squared").fit(Labelled(np.float32([[1], [-1]]), np.arange(2)))


def test_too_many_images_for_a_kernel_are_refused():
    with pytest.raises(TooLarge, match="at most 16,000"):
        Svm().fit(clusters(16_001, 1))
