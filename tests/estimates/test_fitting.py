"""Simulated ratings of simulated features, where the truth is known."""

import numpy as np
import pytest

from texsense.estimates import rated
from texsense.estimates.fitting import fit_predictor
from texsense.estimates.predictor import Predictor, join_features
from texsense.vision.measures import MEASURE_NAMES

UNSEEN = slice(200, None)


class World:
    """600 images whose measures mix five hidden traits. The prior knows the first."""

    def __init__(self, seed):
        self.rng = np.random.default_rng(seed)
        self.traits = self.rng.normal(size=(600, 5))
        mixed = self.traits @ self.rng.normal(size=(5, len(MEASURE_NAMES)))
        self.measures = (mixed + self.noise(0.3, mixed.shape)).astype(np.float32)
        self.prior = 5 + 1.2 * self.traits[:, 0].clip(-3, 3)

    def noise(self, deviation, shape=600):
        return self.rng.normal(0, deviation, shape)

    def learn(self, answers, count, *, votes=None, has_prior=True):
        bases = np.where(has_prior, self.prior, np.nan)[:, None]
        checks, predictor = fit_predictor(
            join_features(self.measures[:count], None),
            ["a"],
            answers[:count, None].clip(1, 9),
            np.ones((count, 1)) if votes is None else votes[:count, None],
            bases[:count],
        )
        if not (checks and checks["a"].choice):
            return checks.get("a"), None, None
        stored = Predictor.from_bytes(predictor.to_bytes())
        values, margins = stored.predict(join_features(self.measures[UNSEEN], None), bases[UNSEEN])
        return checks["a"], values[:, 0], margins[:, 0]


def correlation(first, second):
    return np.corrcoef(first, second)[0, 1]


@pytest.mark.parametrize("count", [10, 15, 40])
def test_noise_leaves_the_priors_ranking_alone(count):
    for seed in range(15):
        world = World(seed)
        check, values, _ = world.learn(world.rng.uniform(1, 9, 600), count)
        assert check.choice == "base"
        assert np.array_equal(values, world.prior[UNSEEN])
        _, values, _ = world.learn(world.prior + world.noise(1.5), count)
        assert correlation(values, world.prior[UNSEEN]) > 0.99


def test_a_copy_does_not_vouch_for_its_original():
    world = World(0)
    world.measures[30:60] = world.measures[:30] + world.noise(0.02, (30, len(MEASURE_NAMES)))
    check, *_ = world.learn(np.tile(world.rng.uniform(1, 9, 30), 20), 60)
    assert (check.choice, check.rated_textures) == ("base", 30)


def test_raters_who_use_the_scale_differently_rescale_the_prior():
    world = World(0)
    truth = 4 + world.prior / 2
    check, values, _ = world.learn(truth + world.noise(0.3), 40)
    assert check.choice == "line"
    assert np.abs(values - truth[UNSEEN]).mean() < 0.15


@pytest.mark.parametrize("has_prior", [True, False])
def test_a_real_signal_is_learned_with_honest_figures(has_prior):
    covered, overstated = [], []
    for seed in range(8):
        world = World(seed)
        answers = (world.prior + 1.5 * world.traits[:, 1] + world.noise(0.7)).clip(1, 9)
        check, values, margins = world.learn(answers, 60, has_prior=has_prior)
        assert check.choice == "process"
        assert 1 <= values.min() < values.max() <= 9
        assert correlation(values, answers[UNSEEN]) > 0.88
        overstated.append(check.correlation - correlation(values, answers[UNSEEN]))
        covered.append(np.mean(np.abs(values - answers[UNSEEN]) <= margins))
    assert 0.75 < np.mean(covered) < 0.85
    assert abs(np.mean(overstated)) < 0.02


def test_a_mean_of_many_raters_counts_for_more():
    world = World(0)
    truth, votes = 5 + world.traits[:, 1], np.tile([1.0, 1.0, 40.0], 200)
    answers = truth + world.noise(1.5) / np.sqrt(votes)
    weighted, plain = (
        np.abs(world.learn(answers, 90, votes=each, has_prior=False)[1] - truth[UNSEEN]).mean()
        for each in (votes, None)
    )
    assert weighted < 0.7 * plain


def test_identical_answers_or_images_teach_nothing():
    world = World(0)
    assert world.learn(np.full(600, 5.0), 30)[0].choice == "base"
    assert world.learn(np.full(600, 5.0), 30, has_prior=False)[0].choice is None
    world.measures[:] = world.measures[0]
    assert world.learn(world.prior, 30)[0] is None


def test_a_rare_attribute_keeps_its_images_among_very_many(monkeypatch):
    monkeypatch.setattr(rated, "MOST_FITTED", 40)
    votes = np.zeros((500, 3))
    votes[:400, 0], votes[100:110, 0], votes[450:462, 1], votes[490:, 2][:9] = 1, 5, 1, 9
    images = rated.RatedImages([f"{n:03}" for n in range(500)], list("abc"), votes, votes)
    chosen = images.worth_fitting()
    assert chosen.counts == {"a": 28, "b": 12, "c": 0}
    assert np.count_nonzero(chosen.votes == 5) == 10
