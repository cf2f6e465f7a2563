"""How each rater compares with the rest, and with their own repeats."""

import numpy as np
import pandas as pd

from texsense.ratings.counting import RATER
from texsense.ratings.groups import is_simulated
from texsense.ratings.statistics.records import RaterCheck
from texsense.ratings.statistics.reliability import FEWEST_PAIRS, repeated_pairs
from texsense.ratings.statistics.votes import NO_VARIANCE, with_person


def check_raters(answers: pd.DataFrame) -> list[RaterCheck]:
    """Excluded raters are checked too, but are never among the others."""
    answers = with_person(answers)
    pairs = repeated_pairs(answers)
    people = answers.groupby("person")
    table = people[[*RATER, "excluded"]].first().assign(answers=people.size())
    commonest = answers.groupby(["person", "raw"]).size().groupby("person").max()
    table = table.assign(
        with_others=_with_others(answers),
        repeat_r=_correlations(pairs, ["person"], "value", "again"),
        repeat_pairs=pairs.groupby("person").size().reindex(table.index, fill_value=0),
        repeat_difference=(pairs["value"] - pairs["again"]).abs().groupby(pairs["person"]).mean(),
        commonest_share=commonest / table["answers"],
    )
    rows = table.astype(object).where(table.notna(), None).to_dict("records")
    return [RaterCheck.model_validate(row) for row in rows]


def _with_others(answers: pd.DataFrame) -> pd.Series:
    """The mean over attributes. People and simulated raters are never each other's others."""
    simulated = answers["group"].isin(list(filter(is_simulated, answers["group"].unique())))
    question = ["simulated", "attribute", "texture_id"]
    by_vote = answers.assign(simulated=simulated).groupby(["person", "excluded", *question])
    votes = by_vote["value"].mean().reset_index()
    votes["count"] = (~votes["excluded"]).astype(float)
    votes["total"] = votes["value"] * votes["count"]
    own = votes[["total", "count"]]
    rest = votes.groupby(question)[["total", "count"]].transform("sum") - own
    votes = votes.assign(others=rest["total"] / rest["count"])[rest["count"] > 0]
    return _correlations(votes, ["person", "attribute"], "value", "others").groupby("person").mean()


def _correlations(rows: pd.DataFrame, by: list[str], first: str, second: str) -> pd.Series:
    centred = rows[[first, second]] - rows.groupby(by)[[first, second]].transform("mean")
    x, y = centred[first], centred[second]
    sums = rows[by].assign(xy=x * y, xx=x * x, yy=y * y, n=1).groupby(by).sum()
    defined = (sums["n"] >= FEWEST_PAIRS) & (sums[["xx", "yy"]].min(axis=1) > NO_VARIANCE)
    return (sums["xy"] / np.sqrt((sums["xx"] * sums["yy"]).where(defined))).clip(-1, 1)
