"""Decides by cross-validation what one attribute's ratings have really taught."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from scipy import special

from texsense.estimates.predictor import Check, Floats, block_shares, widening
from texsense.ratings.attributes import HIGHEST, LOWEST
from texsense.vision.regression.kernels import Matrix
from texsense.vision.regression.process import fit_process

COVERAGE = 0.8
# Accepted chances of luck. To mistake noise for a signal would wreck a working estimate, and every
# refit of every attribute is another draw. With no estimate to lose, less proof is needed.
_LUCK_OF_SIGNAL_AGAINST_A_BASE = 1e-5
_LUCK_OF_SIGNAL_AGAINST_NOTHING = 0.05
_LUCK_OF_GAIN = 0.01
_BASE_SHARE = 1.0


class Model(NamedTuple):
    """`level + slope * base + sum(weights[k] * kernel[k]) @ coefficients`"""

    level: float
    slope: float
    held_out: Floats
    weights: Floats | float = 0.0
    coefficients: Floats | float = 0.0


class Chosen(NamedTuple):
    check: Check
    model: Model
    # Times the widening, where the model is a process.
    margin: float


def choose_model(
    kernels: Sequence[Matrix], nearest: Matrix, base: Floats | None, means: Floats, votes: Floats
) -> Chosen:
    """`nearest` is each image's distance to the closest other one."""
    process = _fit_process(kernels, base, means, votes)
    check = Check(choice=None, rated_textures=len(means))
    model = process
    if base is None:
        if _follows(process, means, _LUCK_OF_SIGNAL_AGAINST_NOTHING):
            check.choice = "process"
    else:
        kept, line = Model(0.0, 1.0, base), _fit_line(base, means)
        check.prior_correlation = _correlation(base, means)
        if _replaces(process, [kept, line], means):
            check.choice = "process"
        elif _replaces(line, [kept], means):
            check.choice, model = "line", line
        else:
            check.choice, model = "base", kept

    check.correlation = _correlation(model.held_out, means)
    if check.choice is None:
        return Chosen(check, model, np.nan)
    errors = _errors(model, means)
    scales = widening(nearest) if model is process else np.ones(len(means))
    margin = _bound(errors / scales)
    check.error = float(errors.mean())
    check.margin = float(margin * np.median(scales))
    check.coverage = _coverage(errors / scales)
    return Chosen(check, model, margin)


def _fit_process(
    kernels: Sequence[Matrix], base: Floats | None, means: Floats, votes: Floats
) -> Model:
    shares = block_shares(len(kernels))
    if base is None:
        fit = fit_process(kernels, shares, means, votes)
        return Model(fit.level, 0.0, fit.held_out, fit.weights, fit.coefficients)
    # The base enters as one more feature, whose slope the ratings decide.
    spread = base.std() + 0.1
    scores = (base - base.mean()) / spread
    with_base: list[Matrix | Floats] = [*kernels, np.outer(scores, scores)]
    fit = fit_process(with_base, np.append(shares / 2, _BASE_SHARE), means, votes)
    slope = fit.weights[-1] * (scores @ fit.coefficients) / spread
    level = fit.level - slope * base.mean()
    return Model(level, slope, fit.held_out, fit.weights[:-1], fit.coefficients)


def _fit_line(base: Floats, means: Floats) -> Model:
    centred = base - base.mean()
    squares = centred @ centred + 0.1
    slope = float(centred @ means / squares)
    level = float(means.mean() - slope * base.mean())
    leverage = 1 / len(base) + centred * centred / squares
    return Model(level, slope, means - (means - level - slope * base) / (1 - leverage))


def _replaces(model: Model, simpler: Sequence[Model], means: Floats) -> bool:
    """Smaller errors are not enough: on pure noise a constant has them, and it can't rank."""
    if not _follows(model, means, _LUCK_OF_SIGNAL_AGAINST_A_BASE):
        return False
    needed = special.stdtrit(len(means) - 1, 1 - _LUCK_OF_GAIN) / np.sqrt(len(means))
    gains = (_errors(other, means) - _errors(model, means) for other in simpler)
    return all(gain.mean() > needed * gain.std(ddof=1) for gain in gains)


def _follows(model: Model, means: Floats, luck: float) -> bool:
    needed = np.tanh(special.ndtri(1 - luck) / np.sqrt(len(means) - 3))
    return bool((_correlation(model.held_out, means) or 0) > needed)


def _correlation(estimated: Floats, means: Floats) -> float | None:
    estimated = estimated.clip(LOWEST, HIGHEST)
    if min(np.ptp(estimated), np.ptp(means)) < 1e-6:
        return None
    return float(np.corrcoef(estimated, means)[0, 1])


def _errors(model: Model, means: Floats) -> Floats:
    return np.asarray(np.abs(model.held_out.clip(LOWEST, HIGHEST) - means))


def _bound(errors: Floats) -> float:
    """What a new error stays within, COVERAGE of the time: Weibull's ranks allow for few."""
    return float(np.quantile(errors, COVERAGE, method="weibull"))


def _coverage(errors: Floats) -> float:
    """Each fifth of the errors, against the bound from the rest."""
    folds = np.arange(len(errors)) % 5
    held = [errors[folds == fold] <= _bound(errors[folds != fold]) for fold in range(5)]
    return float(np.concatenate(held).mean())
