from itertools import combinations

import krippendorff
import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from hypothesis.extra.numpy import array_shapes, arrays
from scipy import stats

from tests.ratings.statistics.tables import long, measured, panel, with_gaps
from texsense.ratings.statistics.agreement import check_raters, measure_agreement
from texsense.ratings.statistics.effects import analyse_variance
from texsense.ratings.statistics.records import MEASURES
from texsense.ratings.statistics.votes import votes_in, with_person

approx = pytest.approx

# Shrout and Fleiss, Intraclass correlations: uses in assessing rater reliability, Table 2.
JUDGES = np.array(
    [[9, 2, 5, 8], [6, 1, 3, 2], [8, 4, 6, 8], [7, 1, 2, 6], [10, 5, 6, 9], [6, 2, 4, 7]]
).T


def friedman(table):
    test = stats.friedmanchisquare(*table.T)
    return test.statistic / (len(table) * (table.shape[1] - 1)), test.pvalue


@pytest.mark.parametrize("seed", range(3))
def test_w_is_friedmans_statistic_with_its_ties_corrected(seed):
    table = panel(seed)
    table[0] = 5
    found = measured(table)
    assert (found.kendall_w, found.kendall_p) == approx(friedman(table))
    assert (found.generalized_w, found.generalized_p) == approx(friedman(table))


def test_w_is_taken_in_each_set_that_raters_share():
    table = panel(1, raters=6, images=30)
    table[:2, :10] = table[2:4, 10:20] = table[4:, 20:] = np.nan
    blocks = table[2:, :10], table[[0, 1, 4, 5], 10:20], table[:4, 20:]
    found = measured(table)
    assert [(s.w, s.p) for s in found.sets] == [approx(friedman(block)) for block in blocks]
    assert found.kendall_w == approx(np.mean([friedman(block)[0] for block in blocks]))
    assert (found.kendall_df, found.kendall_votes) == (27, 120)


def test_a_known_set_takes_only_the_raters_who_finished_it():
    table = panel(2, images=12)
    table[0, 9:] = np.nan
    answers = long(table).eval("set = (texture_id + 5) // 6", engine="python")
    sets = measure_agreement(answers)["a"].sets
    assert [(s.set, s.raters) for s in sets] == [(1, 6), (2, 5)]
    assert [s.w for s in sets] == approx([friedman(table[:, :6])[0], friedman(table[1:, 6:])[0]])


def test_one_missing_answer_costs_w_one_image():
    table = panel(3)
    table[2, 0] = np.nan
    assert measured(table).kendall_w == approx(friedman(table[:, 1:])[0])


def test_icc_matches_the_textbook_and_pingouin():
    import pingouin

    assert (measured(JUDGES).icc, measured(JUDGES).icc_mean) == approx((0.29, 0.62), abs=0.005)
    for table in (JUDGES, panel(4)):
        theirs = pingouin.intraclass_corr(long(table), "texture_id", "rater", "value")
        found, intervals = measured(table), theirs.iloc[:, -1]
        assert [found.icc, found.icc_mean] == approx(theirs["ICC"][[1, 4]].tolist())
        assert found.icc_interval == approx(intervals[1], abs=0.005)
        assert found.icc_mean_interval == approx(intervals[4], abs=0.005)


def test_mean_squares_with_gaps_and_islands_are_those_of_least_squares():
    table = with_gaps(panel(5, raters=8, images=20), 0.25)
    table[:4, :10] = table[4:, 10:] = np.nan
    votes = votes_in(with_person(long(table)))
    images, raters = (np.eye(codes.max() + 1)[codes] for codes in (votes.images, votes.raters))

    def fit(*columns):
        effects, _, rank, _ = np.linalg.lstsq(np.hstack(columns), votes.values)
        left = votes.values - np.hstack(columns) @ effects
        return np.array([left @ left, len(left) - rank])

    both = fit(images, raters)
    expected = [(ss / df, df) for ss, df in (fit(raters) - both, fit(images) - both, both)]
    assert [each[:2] for each in analyse_variance(votes)] == list(map(approx, expected))


@pytest.mark.parametrize("gaps", [0, 0.3, 0.7])
def test_alpha_matches_the_krippendorff_package(gaps):
    table = with_gaps(panel(6, images=40), gaps)
    expected = krippendorff.alpha(table, level_of_measurement="ordinal")
    assert measured(table).krippendorff_alpha == approx(expected)


def test_split_half_is_near_the_mean_of_every_split_and_follows_its_seed():
    table = panel(7, images=40)
    halves = [np.isin(range(6), half) for half in combinations(range(6), 3)]
    r = np.mean([np.corrcoef(table[h].mean(0), table[~h].mean(0))[0, 1] for h in halves])
    first = measured(table).split_half
    assert first == approx(2 * r / (1 + r), abs=0.01)
    shuffled = long(table).sample(frac=1, random_state=0)
    assert (
        measure_agreement(shuffled)["a"].split_half == first != measured(table, seed=1).split_half
    )


def test_repeats_make_one_vote_and_give_their_own_reliability():
    first = panel(8)
    second = (first + panel(9) - 5).clip(1, 9)
    found = measure_agreement(pd.concat([long(first), long(second, repeat=2)]))["a"]
    assert found.kendall_w == approx(friedman((first + second) / 2)[0])
    assert found.repeat_r == approx(stats.pearsonr(first.ravel(), second.ravel()).statistic)
    assert (found.repeat_pairs, found.repeat_difference) == approx((90, abs(first - second).mean()))


def test_the_same_id_in_two_studies_is_two_raters():
    table = panel(10)
    answers = pd.concat([long(table[:3]), long(table[3:], study="other")])
    assert measure_agreement(answers)["a"].kendall_w == approx(friedman(table)[0])


@pytest.mark.parametrize(
    ("table", "reason"),
    [
        ([[1, 2, 3]], "two raters"),
        ([[1], [2]], "two images"),
        ([[1, 2, np.nan, np.nan], [np.nan, np.nan, 3, 4]], "two images"),
        ([[5, 5, 5], [5, 5, 5]], "the same"),
    ],
)
def test_what_is_undefined_says_why(table, reason):
    found = measured(table)
    assert set(found.undefined) == set(MEASURES)
    assert all(reason in why for name, why in found.undefined.items() if name != "repeat_r")


def test_perfect_agreement_is_one():
    found = measured([[1, 4, 9, 6]] * 3)
    measures = [getattr(found, name) for name in MEASURES if name != "repeat_r"]
    assert [*measures, *found.icc_interval] == approx([1] * 8)


@pytest.mark.filterwarnings("error::RuntimeWarning")
@settings(max_examples=40)
@given(
    arrays(
        float,
        array_shapes(min_dims=2, max_dims=2, max_side=5),
        elements=st.sampled_from([1, 2.6, 9, np.nan]),
        fill=st.nothing(),
    )
)
def test_any_table_gives_a_figure_in_range_or_a_reason(table):
    for found in measure_agreement(long(table)).values():
        for name in MEASURES:
            value = getattr(found, name)
            assert (value is None) == (name in found.undefined)
            assert value is None or (0 if name.endswith("_w") else -1e6) <= value <= 1 + 1e-9
        assert np.isfinite([*(found.icc_interval or ()), found.generalized_p or 0]).all()


def test_a_rater_is_set_against_those_who_count():
    table = panel(11)
    answers = pd.concat(
        [
            long(table),
            long(panel(12), group="art-simulated"),
            long(table[:1] % 3, repeat=2, attribute="b"),
        ]
    )
    answers["excluded"] = answers["rater"] == "r005"
    checks = [check for check in check_raters(answers) if check.group == "art"]
    others = [table[[n for n in range(5) if n != rater]].mean(0) for rater in range(6)]
    expected = [np.corrcoef(own, rest)[0, 1] for own, rest in zip(table, others, strict=True)]
    assert [check.with_others for check in checks] == approx(expected)
    assert checks[1].commonest_share == np.unique_counts(table[1]).counts.max() / 15
    assert (checks[5].excluded, checks[5].repeat_r) == (True, None)


def test_w_of_real_raters_matches_the_reference_figures(real_data):
    wide = pd.read_csv(real_data / "ratings/objects-by-rater.csv")
    keys = list(wide.columns[3:])
    wide["texture_id"] = pd.factorize(wide.pop("image"))[0]
    answers = wide.melt(["group", "rater", "texture_id"], var_name="attribute")
    for group, expected in {
        "color": [0.5948, 0.6015, 0.5635, 0.3244, 0.3900],
        "gray": [0.4601, 0.5813, 0.4956, 0.2035, 0.3348],
    }.items():
        found = measure_agreement(answers[answers["group"] == group].assign(study="s", repeat=1))
        assert [found[key].kendall_w for key in keys] == approx(expected, abs=5e-5)


def test_scattered_real_ratings_have_every_measure_but_w(real_data):
    wide = pd.read_csv(real_data / "ratings/sparse-9-point.csv")
    first, second = (
        wide.pivot(index="rater", columns="item", values=name).to_numpy()
        for name in ("first", "second")
    )
    found = measure_agreement(pd.concat([long(first), long(second, repeat=2)]))["a"]
    assert list(found.undefined) == ["kendall_w"]
    assert "no sets" in found.undefined["kendall_w"]
    alpha = krippendorff.alpha((first + second) / 2, level_of_measurement="ordinal")
    assert found.krippendorff_alpha == approx(alpha)
    assert found.repeat_r == approx(wide["first"].corr(wide["second"]))
