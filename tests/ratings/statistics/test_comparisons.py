import numpy as np
import pandas as pd
import pytest
from scipy import stats
from statsmodels.stats.multitest import multipletests

from benchmarks.agreement_simulated import in_sets, simulate
from tests.ratings.statistics.tables import long, panel, with_gaps
from texsense.ratings.statistics.correlations import correlate_attributes
from texsense.ratings.statistics.differences import compare_groups, difference

approx = pytest.approx


def compared(first, second):
    answers = pd.concat([long(first), long(second, group="lay")])
    return compare_groups(answers, ["art", "lay"])[0]


def test_full_tables_give_clarks_quasi_f():
    table = panel(0, raters=16, images=20).reshape(2, 8, 20)
    table[0] += 1
    grand, groups = table.mean(), table.mean((1, 2), keepdims=True)
    raters, cells = table.mean(2, keepdims=True), table.mean(1, keepdims=True)
    by_group = 160 * np.square(groups - grand).sum()
    by_rater = 20 * np.square(raters - groups).sum() / 14
    interaction = 8 * np.square(cells - groups - cells.mean(0) + grand).sum() / 19
    error = np.square(table - raters - cells + groups).sum() / (14 * 19)
    below = by_rater + interaction - error
    df = below**2 / (by_rater**2 / 14 + interaction**2 / 19 + error**2 / (14 * 19))
    found = compared(*table)
    assert found.t**2 == approx(by_group / below)
    # Each group's raters have a variance of their own here, which costs degrees of freedom.
    assert 0.5 * df < found.df <= df
    assert found.interval == approx(
        stats.t.interval(0.95, found.df, found.difference, found.standard_error)
    )


def test_equal_groups_rarely_differ_and_unequal_ones_do():
    rng = np.random.default_rng(0)

    def p(shift):
        truth = rng.normal(0, 1.4, 300)
        return difference(*(simulate(rng, in_sets(rng), truth + s) for s in (shift, 0)))["p"]

    assert 2 <= sum(p(0) < 0.05 for _ in range(150)) <= 15
    assert sum(p(1) < 0.05 for _ in range(20)) >= 17


def test_only_images_that_both_groups_rated_are_compared():
    first, second = panel(1), panel(2)
    first[:, :3], second[:, :3] = 9, np.nan
    found = compared(first, second)
    assert (found.textures, found.difference) == approx((12, (first - second)[:, 3:].mean()))


def test_a_difference_without_a_test_says_why():
    lone = compared(panel(1), panel(2)[:1])
    assert (lone.p, lone.p_holm, lone.interval) == (None, None, None)
    assert lone.difference == approx(panel(1).mean() - panel(2)[0].mean())
    assert "two raters" in lone.undefined
    assert "both groups" in compared([[1, np.nan]] * 2, [[np.nan, 2]] * 2).undefined
    assert "same for every" in compared([[1, 2, 3]] * 2, [[2, 3, 4]] * 2).undefined


def test_holm_takes_all_pairs_and_attributes_as_one_family():
    parts = [
        long(panel(10 * g + a) + g, group=group, attribute=str(a))
        for g, group in enumerate("xyz")
        for a in range(3)
    ]
    found = compare_groups(pd.concat(parts), "xyz")
    expected = multipletests([item.p for item in found], method="holm")[1]
    assert len(found) == 9
    assert [item.p_holm for item in found] == approx(expected)


def test_correlations_match_scipy_on_the_images_that_have_both():
    tables = {"a": panel(1), "b": with_gaps(panel(1) + panel(2), 0.1), "flat": np.ones((2, 15))}
    tables["b"][:, 0] = np.nan
    tables["few"] = panel(3)[:, :3]
    answers = pd.concat([long(table, attribute=key) for key, table in tables.items()])
    both, flat, few, *_ = correlate_attributes(answers, list(tables))
    means = [np.nanmean(tables[key][:, 1:], 0) for key in "ab"]
    expected = stats.pearsonr(*means)
    assert (both.textures, both.r, both.p, both.p_holm) == approx((14, *expected, expected.pvalue))
    assert both.interval == approx(tuple(expected.confidence_interval()))
    assert both.spearman == approx(stats.spearmanr(*means).statistic)
    assert (flat.r, few.r) == (None, None)
    assert "same" in flat.undefined
    assert "4 images" in few.undefined
