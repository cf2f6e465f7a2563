"""How the attributes go together, over the images' mean ratings."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd
from scipy import special

from texsense.ratings.counting import votes_of
from texsense.ratings.statistics.multiplicity import correct_by_holm
from texsense.ratings.statistics.records import Correlation
from texsense.ratings.statistics.votes import DECIMALS

_FEWEST_IMAGES = 4


def correlate_attributes(answers: pd.DataFrame, keys: Sequence[str]) -> list[Correlation]:
    """Each pair of `keys`, over the images that have both."""
    means = votes_of(answers).groupby(["texture_id", "attribute"])["value"].mean()
    table = means.round(DECIMALS).unstack().reindex(columns=keys)
    pairs = np.triu_indices(len(keys), 1)
    present = table.notna().to_numpy(np.float64)
    counts = (present.T @ present)[pairs]
    r, rho = (
        table.corr(method, _FEWEST_IMAGES).to_numpy()[pairs] for method in ("pearson", "spearman")
    )
    n = counts.clip(min=_FEWEST_IMAGES)
    p = 2 * special.betainc(n / 2 - 1, n / 2 - 1, (1 - np.abs(r)) / 2)
    with np.errstate(divide="ignore"):  # Fisher's z of a perfect correlation
        ends = np.tanh(np.arctanh(r) + np.outer([-1, 1], special.ndtri(0.975) / np.sqrt(n - 3)))
    found = []
    figures: dict[str, Any]
    for i, (a, b) in enumerate(np.transpose(pairs).tolist()):
        if counts[i] < _FEWEST_IMAGES:
            figures = {"undefined": f"It needs {_FEWEST_IMAGES} images with both attributes."}
        elif np.isnan(r[i] + rho[i]):
            figures = {"undefined": "One of the attributes is the same for all the images."}
        else:
            figures = {"r": r[i], "spearman": rho[i], "interval": ends[:, i], "p": min(p[i], 1)}
        pair = {"first": keys[a], "second": keys[b], "textures": counts[i]}
        found.append(Correlation.model_validate(pair | figures))
    correct_by_holm(found)
    return found
