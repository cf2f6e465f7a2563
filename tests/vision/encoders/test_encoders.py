import tracemalloc
from collections.abc import Sequence

import numpy as np
import pytest
from scipy.optimize import minimize
from scipy.spatial.distance import cdist
from skimage.feature import fisher_vector
from sklearn.mixture import GaussianMixture

from texsense.errors import BadInput
from texsense.vision.encoders.residuals import VARIANCE_FLOOR, Fisher, SuperVector
from texsense.vision.encoders.voting import HardVoting, Llc, SoftVoting
from texsense.vision.parts import LocalFeatures
from texsense.vision.registry import ENCODERS

CENTRES = np.array([[0, 0, 0], [6, 0, 0], [0, 6, 3]]) + 10


def image(seed, count=30):
    rng = np.random.default_rng(seed)
    values = CENTRES[rng.integers(3, size=count)] + rng.normal(size=(count, 3)) * [1, 0.5, 0.8]
    return LocalFeatures(values.astype(np.float32), rng.random((count, 2), np.float32))


TRAINING, NEW = [image(seed) for seed in range(20)], image(99)
ALL_VALUES = np.concatenate([each.values for each in TRAINING]).astype(np.float64)


def fitted(encoder):
    tensors = encoder.fit(TRAINING, 0)
    return encoder.encode(tensors, NEW), (tensors["words"] + tensors["centre"]).astype(np.float64)


def through_pyramid(pool):
    """`pool` is given which features lie in a cell."""
    x, y = NEW.positions.T
    cells = [
        np.ravel(pool((x // (1 / side) == column) & (y // (1 / side) == row)))
        for side in (1, 2, 4)
        for row in range(side)
        for column in range(side)
    ]
    roots = np.sign(cells) * np.sqrt(np.abs(cells))
    return roots.ravel() / np.linalg.norm(roots)


def soft_votes(words, neighbours):
    distances = cdist(NEW.values, words, "sqeuclidean")
    votes = np.exp(-10 * distances / ALL_VALUES.var(0).sum())
    votes[distances.argsort(1).argsort(1) >= neighbours] = 0
    return votes / votes.sum(1, keepdims=True)


def test_each_word_is_the_mean_of_its_features():
    _, words = fitted(HardVoting(words=4))
    nearest = cdist(ALL_VALUES, words).argmin(1)
    np.testing.assert_allclose(words, [ALL_VALUES[nearest == k].mean(0) for k in range(4)], 1e-3)


def test_hard_voting_counts():
    ours, words = fitted(HardVoting(words=8))
    nearest = cdist(NEW.values, words).argmin(1)
    expected = through_pyramid(lambda cell: np.bincount(nearest[cell], minlength=8))
    np.testing.assert_allclose(ours, expected, atol=1e-6)


def test_soft_voting_keeps_the_largest_of_five_votes():
    ours, words = fitted(SoftVoting(words=8))
    expected = through_pyramid(lambda cell: soft_votes(words, 5)[cell].max(0, initial=0))
    np.testing.assert_allclose(ours, expected, atol=1e-5)


def test_llc_rebuilds_each_feature_as_well_as_a_general_solver():
    ours, words = fitted(Llc(words=8, neighbours=3, penalty=0.01))
    codes = np.zeros((len(NEW.values), 8))
    for code, value in zip(codes, NEW.values, strict=True):
        near = cdist([value], words)[0].argsort()[:3]
        penalty = 0.01 * np.square(words[near] - value).sum()
        code[near] = minimize(
            lambda c, x, basis, penalty: np.square(x - c @ basis).sum() + penalty * c @ c,
            np.full(3, 1 / 3),
            (value, words[near], penalty),
            constraints={"type": "eq", "fun": lambda c: c.sum() - 1},
            tol=1e-12,
        ).x
    expected = through_pyramid(lambda cell: codes[cell].max(0, initial=0))
    np.testing.assert_allclose(ours, expected, atol=1e-4)


@pytest.mark.parametrize("count", [1, 4])
def test_super_vector_holds_shares_and_offsets(count):
    ours, words = fitted(SuperVector(words=count, neighbours=2))
    votes, unit = soft_votes(words, 2) / len(NEW.values), np.sqrt(ALL_VALUES.var(0).sum())

    def pool(cell):
        for word, shares in zip(words, votes[cell].T, strict=True):
            root = np.sqrt(shares.sum())
            yield [0.1 * root, *(shares @ (NEW.values[cell] - word) / unit / (root or 1))]

    np.testing.assert_allclose(ours, through_pyramid(lambda cell: list(pool(cell))), atol=1e-4)


@pytest.mark.parametrize("count", [1, 3])
def test_fisher_vectors_are_scikit_images(count):
    encoder = Fisher(words=count, pyramid=(1,))
    tensors = encoder.fit(TRAINING, 1)
    floor = VARIANCE_FLOOR * ALL_VALUES.var(0).mean()
    mixture = GaussianMixture(
        count,
        covariance_type="diag",
        reg_covar=floor,
        tol=1e-8,
        means_init=tensors["means"] + tensors["centre"],
        random_state=0,
    ).fit(ALL_VALUES)
    np.testing.assert_allclose(tensors["variances"], mixture.covariances_, rtol=1e-3)

    # Theirs begins with the pull on the priors, and turns the deviations' sign round.
    theirs = fisher_vector(NEW.values.astype(np.float64), mixture, improved=True)[count:]
    expected = np.hstack(theirs.reshape(2, count, 3) * [[[1]], [[-1]]]).ravel()
    ours = encoder.encode(tensors, NEW)
    np.testing.assert_allclose(ours, expected / np.linalg.norm(expected), atol=2e-3)


@pytest.mark.filterwarnings("error", "ignore::ResourceWarning")
@pytest.mark.parametrize("kind", ENCODERS)
def test_encoders_cope_with_fewer_distinct_features_than_words(kind):
    flat = LocalFeatures(np.ones((4, 3), np.float32), np.ones((4, 2), np.float32))
    encoder = kind(words=16)
    for images in ([flat, flat], [flat, image(0, count=1)]):
        tensors = encoder.fit(images, 0)
        vectors = np.array([encoder.encode(tensors, each) for each in (flat, NEW)])
        assert vectors.dtype == np.float32
        np.testing.assert_allclose(np.linalg.norm(vectors, axis=1), 1, rtol=1e-5)


def test_the_dictionary_of_many_images_takes_only_the_memory_of_its_sample():
    class Many(Sequence):
        def __len__(self):
            return 5000

        def __getitem__(self, index):
            return LocalFeatures(np.full((200, 256), index, np.float32), np.zeros((200, 2)))

    tracemalloc.start()
    tensors = Fisher(sample=500).fit(Many(), 0)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 8e6  # all of the features take 1 GB
    assert tensors["centre"][0] == pytest.approx(2500, rel=0.1)


def test_an_encoding_too_long_to_hold_is_refused():
    with pytest.raises(BadInput, match="fewer words"):
        Fisher(words=16_000).fit(TRAINING, 0)
