import numpy as np
import pytest
from scipy import stats
from sklearn import metrics

from texsense.classifiers.examples import Example
from texsense.classifiers.recipes import bundled_recipe
from texsense.classifiers.splits import make_folds
from texsense.errors import BadInput
from texsense.evaluation.accuracy.comparing import compare, notes_on_splits
from texsense.evaluation.accuracy.protocols import Round
from texsense.evaluation.accuracy.scoring import score
from texsense.evaluation.accuracy.variants import parse_settings, variants_of


def rounds_of(count, repeats=1):
    folds = [f for s in range(repeats) for f in make_folds(["a", "b"] * 20, range(40), count, s)]
    return [Round(fold, 0, split) for split, fold in enumerate(folds)]


def test_figures_equal_scikit_learns():
    rng = np.random.default_rng(0)
    truth = rng.choice(list("abcd"), 90, p=[0.5, 0.3, 0.1, 0.1])
    answers = np.where(rng.random(90) < 0.6, truth, rng.choice(list("abc"), 90))
    confidence = np.where(np.arange(90) < 30, 0.95, 0.55)
    examples = [Example(f"{row}.png", str(label), "", bytes) for row, label in enumerate(truth)]
    parts = np.split(np.arange(90), [30])
    trials = [
        {"rows": rows, "predicted": answers[rows], "confidence": confidence[rows]}
        | {"chosen": {}, "fit_seconds": 1, "seconds_per_image": seconds}
        for rows, seconds in zip(parts, (0.25, None), strict=True)
    ]
    result = score(bundled_recipe("glcm"), examples, trials)
    by_split = [metrics.accuracy_score(truth[rows], answers[rows]) for rows in parts]
    assert result.accuracy == pytest.approx(np.mean(by_split))
    assert result.accuracy_sd == pytest.approx(stats.tstd(by_split))
    assert result.confusion == metrics.confusion_matrix(truth, answers).tolist()
    assert result.balanced_accuracy == pytest.approx(
        metrics.balanced_accuracy_score(truth, answers)
    )
    assert result.macro_f1 == pytest.approx(metrics.f1_score(truth, answers, average="macro"))
    figures = [(c.precision, c.recall, c.f1, c.tested) for c in result.per_class.values()]
    expected = metrics.precision_recall_fscore_support(truth, answers, average=None)
    np.testing.assert_allclose(np.transpose(figures), expected)
    gaps = abs(by_split[0] - 0.95) / 3 + abs(by_split[1] - 0.55) * 2 / 3
    assert (result.calibration_error, result.images_per_second) == (pytest.approx(gaps), 4)
    worst = result.confused_pairs[0]
    assert worst.count == (np.array(result.confusion) * (1 - np.eye(4))).max()
    shown = [int(file.removesuffix(".png")) for file in worst.files]
    assert {(truth[row], answers[row]) for row in shown} == {(worst.label, worst.predicted)}


@pytest.mark.parametrize("seed", range(3))
def test_p_values_equal_scipys_and_holms(seed):
    rng = np.random.default_rng(seed)
    # Sixteenths are exact in binary, so SciPy sees the same ties.
    scores = {name: rng.integers(8, 13, 8) / 16 + lead / 16 for lead, name in enumerate("abc")}
    found = compare(scores, rounds_of(8))
    expected = [stats.wilcoxon(scores[each.first], scores[each.second]).pvalue for each in found]
    assert [each.p_value for each in found] == pytest.approx(expected)
    assert min(each.adjusted_p_value for each in found) == pytest.approx(3 * min(expected))


def test_a_verdict_needs_six_splits_which_refits_do_not_make():
    def verdict(rounds):
        better = np.linspace(0.8, 0.9, len(rounds))
        return compare({"a": better * 0.5, "b": better}, rounds)[0].verdict

    assert [verdict(rounds_of(count)) for count in (5, 6)] == ["too few folds", "second"]
    assert verdict(rounds_of(4) * 5) == "too few folds"
    [level] = compare({"a": [1] * 6, "b": [1] * 6}, rounds_of(6))
    assert (level.verdict, level.p_value) == ("unclear", 1)


def test_too_few_splits_are_explained_once_with_advice_that_can_be_followed():
    found = compare({"a": [0.9] * 4, "b": [0.5] * 4, "c": [0.3] * 4}, rounds_of(4))
    assert found[0].summary == "a leads b by 40.0 points, with no verdict."
    [few], [many], [leaky] = (notes_on_splits(found, most) for most in (4, 20, None))
    assert leaky.endswith("takes 7 splits, and this run has 4.")
    assert "only 4 folds" in few
    assert "gather 7 samples" in few
    assert many.endswith("and 7 of them.")
    assert notes_on_splits(compare({"a": [1] * 6, "b": [1] * 6}, rounds_of(6)), 6) == []


def test_repeating_folds_does_not_turn_a_slight_lead_into_a_verdict():
    lead = np.tile([0.03, 0.02, 0.015, -0.01, -0.025], 10)
    [found] = compare({"a": 0.8 + lead, "b": [0.8] * 50}, rounds_of(5, repeats=10))
    assert found.p_value < 0.05 < found.adjusted_p_value
    assert found.verdict == "unclear"


def test_settings_make_a_recipe_of_each_combination():
    settings = parse_settings(["head.hidden=32, 64", "descriptor.layers=[11],[2,5]"])
    found = variants_of([bundled_recipe("beitv2")], settings)
    assert [(each.head.hidden, list(each.descriptors[0].layers)) for each in found] == [
        (hidden, layers) for hidden in (32, 64) for layers in ([11], [2, 5])
    ]
    assert found[1].name == "beitv2 head.hidden=32 descriptor.layers=[2,5]"
    assert parse_settings(["head.kernel=rbf,linear"]) == {"head.kernel": ["rbf", "linear"]}


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("head.hidden", "gives no value"),
        ("head.hiden=3", "hiden"),
        ("hidden=3", "PART.setting"),
        ("head.hidden=-1", "hidden"),
        ("head.hidden=2020-01-01", "hidden"),
        ("head.hidden=" + ",".join(map(str, range(1, 102))), "101 recipes"),
    ],
)
def test_a_faulty_setting_is_refused_before_any_work(text, words):
    with pytest.raises(BadInput, match=words):
        variants_of([bundled_recipe("beitv2")], parse_settings([text]))
