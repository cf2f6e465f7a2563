from fractions import Fraction

import numpy as np
import pandas as pd
import pytest
from scipy import stats

from texsense.evaluation.retrieval.held_out import Votes, judge_by_held_out
from texsense.evaluation.retrieval.ranking import min_max, nearest_others, random_others
from texsense.evaluation.retrieval.scoring import Tally, score


def votes_of(values):
    """From an array by rater, texture and attribute, with NaN for no answer."""
    raters, cells = np.nonzero(~np.isnan(values.reshape(len(values), -1)))
    return Votes(values.shape[1:], cells, raters, values[~np.isnan(values)])


def pap(votes, tolerance, ks, rankings=None, **options):
    tolerances = np.full(votes.shape[1], tolerance)
    tallies = judge_by_held_out(votes, rankings or {}, tolerances, ks, **options).tallies
    return score(tallies, {}, list("abcde")[: votes.shape[1]], ks, seed=0)


@pytest.mark.parametrize("seed", range(8))
def test_ranking_equals_exact_arithmetic_with_ties_by_row(seed):
    whole = np.random.default_rng(seed).integers(1, 5, (30, 3))
    whole[:, 2] = 4 if seed % 2 else whole[:, 2]
    spans = np.ptp(whole, axis=0).tolist()

    def distance(a, b):
        gaps = (whole[a] - whole[b]).tolist()
        return sum(Fraction(gap, span) ** 2 for gap, span in zip(gaps, spans, strict=True) if span)

    expected = [
        sorted((b for b in range(30) if b != a), key=lambda b: (distance(a, b), b))[:7]
        for a in range(30)
    ]
    assert nearest_others(min_max(1 + whole * 1.6), 7).tolist() == expected


def test_random_hits_are_distinct_and_never_the_target():
    for target, hits in enumerate(random_others(6, 5, seed=3)):
        assert sorted(hits) == [other for other in range(6) if other != target]


@pytest.mark.parametrize("seed", range(5))
def test_each_set_is_split_in_two_by_rater(seed):
    random = np.random.default_rng(seed)
    values = np.full((9, 12, 2), np.nan)
    for number, size in enumerate((2, 5, 6)):
        values[random.choice(9, size, replace=False), 4 * number : 4 * number + 4] = 5
    votes = votes_of(values)
    builds = votes.half(random)
    for number, size in enumerate((2, 5, 6)):
        own = votes.cells // 8 == number
        builders, judges = set(votes.raters[own & builds]), set(votes.raters[own & ~builds])
        assert (len(builders), len(judges)) == (size // 2, size - size // 2)


def test_figures_equal_a_plain_loop():
    whole = np.random.default_rng(1).integers(1, 7, (6, 14, 2)).astype(float)
    votes, fixed = votes_of(1 + (whole - 1) * 1.6), random_others(14, 4, seed=0)
    found = pap(votes, 1.6, [2, 4], {"fixed": fixed}, splits=3, seed=5)

    random, shares = np.random.default_rng(5), {"perceptual": [], "fixed": [], "chance": []}
    halves = [votes.half(random) for _ in range(3)]
    for builds in halves + [~half for half in halves]:
        builders = np.unique(votes.raters[builds])
        hits = nearest_others(min_max(whole[builders].mean(0)), 2)
        sums = np.delete(whole, builders, 0).sum(0)  # of three judges, so a point is 3
        for target in range(14):
            others = [other for other in range(14) if other != target]
            for key, rows in zip(shares, (hits[target], fixed[target, :2], others), strict=True):
                shares[key].append((abs(sums[rows] - sums[target]) <= 3).mean(0))
    for key, each in shares.items():
        assert found[key].pap[2] == pytest.approx(np.mean(each), abs=1e-6)
        assert found[key].attributes["b"].pap[2] == pytest.approx(np.mean(each, 0)[1], abs=1e-6)


def test_raters_who_share_nothing_score_at_chance():
    noise = np.random.default_rng(0).integers(1, 10, (4, 200, 3)).astype(float)
    found = pap(votes_of(noise), 1, [5], splits=4, seed=0)
    assert found["perceptual"].pap[5] == pytest.approx(found["chance"].pap[5], abs=0.02)


def test_intervals_and_paired_differences_agree_with_scipy():
    random = np.random.default_rng(0)
    ours = random.random((150, 5)) < random.random((150, 1))
    theirs = ours & (random.random((150, 5)) < 0.9)
    tallies = {
        key: Tally.of_verdicts(verdicts.astype(float), [0] * 150, 1, [5])
        for key, verdicts in (("perceptual", ours), ("lbp", theirs))
    }
    found = score(tallies, {}, ["a"], [5], seed=0)["lbp"]
    for figures, sample in ((found, theirs), (found.behind_perceptual, ours & ~theirs)):
        expected = stats.bootstrap([sample.mean(1)], np.mean, method="percentile", rng=0)
        assert figures.pap[5] == pytest.approx(sample.mean(), abs=1e-6)
        assert figures.interval[5] == pytest.approx(expected.confidence_interval, abs=0.005)


def test_the_reference_figures_of_the_objects(real_data):
    table = pd.read_csv(real_data / "ratings/objects-by-rater.csv").query("group == 'color'")
    values = table.sort_values(["rater", "image"]).iloc[:, 3:].to_numpy(float).reshape(20, 300, 5)
    found = pap(votes_of(values), 1, [5], splits=10, seed=0)
    assert found["perceptual"].pap[5] == pytest.approx(0.921, abs=0.02)
    assert found["chance"].pap[5] == pytest.approx(0.578, abs=0.02)
