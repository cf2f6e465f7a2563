"""Every measure of agreement for each attribute, or the reason why it has no value."""

from collections.abc import Callable
from typing import Any

import pandas as pd

from texsense.ratings.statistics import concordance, reliability
from texsense.ratings.statistics.raters import check_raters
from texsense.ratings.statistics.records import AttributeAgreement
from texsense.ratings.statistics.votes import Undefined, votes_in, with_person

__all__ = ["check_raters", "measure_agreement"]


def measure_agreement(answers: pd.DataFrame, *, seed: int = 0) -> dict[str, AttributeAgreement]:
    """`answers` is laid out as by `load_answers`. A column `set` may number the images' sets."""
    set_of = None
    if "set" in answers and answers["set"].notna().all() and answers["study"].nunique() == 1:
        set_of = answers.groupby("texture_id")["set"].first()
        set_of += 1 if set_of.eq(0).any() else 0  # people count from 1
    by_attribute = with_person(answers).groupby("attribute")
    return {str(key): _measure(rows, set_of, seed) for key, rows in by_attribute}


def _measure(answers: pd.DataFrame, set_of: pd.Series | None, seed: int) -> AttributeAgreement:
    votes = votes_in(answers)
    measures: dict[tuple[str, ...], Callable[[], dict[str, Any]]] = {
        ("kendall_w",): lambda: concordance.kendall(votes, set_of),
        ("generalized_w",): lambda: concordance.generalized_kendall(votes),
        ("icc", "icc_mean"): lambda: reliability.intraclass(votes),
        ("krippendorff_alpha",): lambda: reliability.krippendorff(votes),
        ("split_half",): lambda: reliability.split_half(votes, seed),
        ("repeat_r",): lambda: reliability.repeat_reliability(answers),
    }
    found: dict[str, Any] = {}
    undefined: dict[str, str] = {}
    for names, measure in measures.items():
        try:
            found |= measure()
            undefined |= found.pop("undefined", {})
        except Undefined as reason:
            undefined |= dict.fromkeys(names, str(reason))
    return AttributeAgreement(
        raters=len(votes.per_rater),
        textures=len(votes.per_image),
        votes=len(votes.values),
        undefined=undefined,
        **found,
    )
