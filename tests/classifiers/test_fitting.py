"""On made-up features, where the truth is known."""

import numpy as np
import pytest
from sklearn.decomposition import PCA
from sklearn.model_selection import GridSearchCV
from sklearn.pipeline import make_pipeline
from sklearn.svm import SVC

from texsense.classifiers.calibration import calibration_error
from texsense.classifiers.described import describe
from texsense.classifiers.fitted import Fitted
from texsense.classifiers.fitting import fit, predict
from texsense.classifiers.recipes import Recipe, bundled_recipe
from texsense.classifiers.splits import make_folds
from texsense.errors import TooLarge

WIDTH = 40


class Given:
    """Stands in for Described, with a row number for each digest."""

    def __init__(self, features, **tables):
        self.features = features.astype(np.float32)
        self.recipe = Recipe(name="test", descriptor={"kind": "lbp"}, **tables)

    def rows(self, recipe, digests, tuned):
        return list(self.features[list(digests)])

    def fine_tune(self, *_):
        return None

    def on_progress(self, *_):
        pass


def samples(count, images_each, *, classes=4, apart=0.45, seed=0):
    """Images of one sample are nearly the same, while samples of a class differ widely."""
    centres = apart * np.random.default_rng(0).normal(size=(classes, WIDTH))
    rng = np.random.default_rng(seed + 1)
    groups = np.repeat(np.arange(count), images_each)
    features = (centres[np.arange(count) % classes] + rng.normal(size=(count, WIDTH)))[groups]
    labels = np.array(list("abcdefgh"))[groups % classes]
    return features + 0.05 * rng.normal(size=features.shape), labels, groups


def fit_and_test(training, test, **tables):
    (features, labels, groups), count = training, len(training[0])
    given = Given(np.concatenate([features, test]), **tables)
    fitted = fit(given, range(count), labels.tolist(), groups)
    return fitted, predict(given, fitted, range(count, count + len(test)))


@pytest.mark.parametrize("head", [{"kind": "mlp", "epochs": 8}, {"kind": "svm", "against": "one"}])
def test_accuracy_and_probabilities_hold_for_new_samples(head):
    features, labels, _ = samples(3000, 1, seed=1)
    fitted, answers = fit_and_test(samples(800, 2), features, head=head)
    right = np.array(answers.labels) == labels
    assert 0.6 < right.mean() < 0.95  # a split of images, not samples, would score about 1
    assert fitted.validation.accuracy == pytest.approx(right.mean(), abs=0.06)
    assert calibration_error(answers.probabilities.max(axis=1), right) < 0.05
    assert [fitted.classes[at] for at in answers.probabilities.argmax(axis=1)] == answers.labels
    assert answers.unfamiliar.mean() < 0.09


def test_an_unseen_class_is_unfamiliar():
    features, labels, groups = samples(800, 1, classes=5, apart=1.5)
    known = labels != "e"
    training = features[known], labels[known], groups[known]
    _, answers = fit_and_test(training, features[~known], head={"epochs": 3})
    assert answers.unfamiliar.mean() > 0.9


def test_what_lies_far_beyond_a_class_is_unfamiliar_however_sure_the_head():
    features, *_ = training = samples(200, 1, apart=1.5)
    _, answers = fit_and_test(training, 3 * features, head={"kind": "ridge"})
    assert answers.unfamiliar.all()


def test_a_grid_on_labels_that_mean_nothing_claims_no_skill():
    grid = {"pca.components": [1, 2, 3, 5, 8, 12, 17, 23, 30]}
    tables = {"reducer": {"kind": "pca"}, "head": {"kind": "ridge"}, "grid": grid}
    claims = []
    for seed in range(8):
        features, labels, groups = samples(40, 1, classes=2, apart=0, seed=seed)
        claims.append(
            fit_and_test((features, labels, groups), features, **tables)[0].validation.accuracy
        )
    assert np.mean(claims) < 0.55


def test_the_grids_choice_is_scikit_learns_and_survives_saving():
    features, labels, groups = training = samples(120, 2, apart=0.3)
    widths = [1, 3, 8, 38]
    tables = {
        "reducer": {"kind": "pca"},
        "head": {"kind": "svm", "kernel": "linear", "against": "one"},
        "grid": {"pca": {"components": widths}},
    }
    fitted, answers = fit_and_test(training, features, **tables)
    folds = make_folds(labels.tolist(), list(map(str, groups)), 5, 0)
    pipeline = make_pipeline(PCA(), SVC(kernel="linear", C=fitted.recipe.head.c, break_ties=True))
    search = GridSearchCV(pipeline, {"pca__n_components": widths}, cv=folds).fit(features, labels)
    assert fitted.chosen == {"pca.components": search.best_params_["pca__n_components"]}
    loaded = Fitted.from_files(fitted.recipe, fitted.classes, fitted.to_files())
    again = loaded.answer(list(features.astype(np.float32)))
    np.testing.assert_allclose(again.probabilities, answers.probabilities, atol=1e-6)


def test_one_sample_a_class_gives_a_model_that_claims_nothing():
    training = features, labels, _ = samples(4, 5)
    fitted, answers = fit_and_test(training, features, grid={"head.hidden": [8, 16, 32]})
    assert (fitted.validation, fitted.chosen) == (None, {"head.hidden": 16})
    assert answers.labels == labels.tolist()
    assert not answers.unfamiliar.any()


def test_the_calibration_error_of_a_worked_example():
    confidence, right = np.array([0.95, 0.95, 0.55, 0.55]), np.array([True, False, True, False])
    assert calibration_error(confidence, right) == pytest.approx((0.45 + 0.05) / 2)


def test_too_many_images_for_a_kernel_are_refused_before_any_is_read():
    readers = dict.fromkeys(map(str, range(16_001)), lambda: pytest.fail("It was read"))
    with (
        pytest.raises(TooLarge, match="at most 16,000"),
        describe(None, bundled_recipe("mcm"), readers),
    ):
        pass
