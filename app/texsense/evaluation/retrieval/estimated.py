"""Search on estimates alone, from predictors that never saw a rating of what they rank."""

from collections.abc import Callable

import numpy as np

from texsense.errors import Unavailable
from texsense.estimates.backbone import Backbone
from texsense.estimates.bases import as_table, prior_columns
from texsense.estimates.fitting import fit_predictor
from texsense.estimates.predictor import Features, join_features
from texsense.estimates.rated import MOST_FITTED
from texsense.evaluation.retrieval.ranking import Floats, Halves, Hits, min_max, nearest_others
from texsense.evaluation.retrieval.rated import Rated
from texsense.features.cache import Vector, read_features
from texsense.features.measures import MEASURES
from texsense.ratings.wording import counted
from texsense.runtime.library import Library


def rank_by_estimates(
    library: Library,
    rated: Rated,
    count: int,
    halves: Halves,
    on_progress: Callable[[int, int], None],
) -> tuple[Hits, str]:
    """Each half of the textures is estimated from the other half, and searched by itself."""
    digests = [texture.digest for texture in rated.textures]
    if len(digests) // 2 <= count:
        raise Unavailable(
            f"Testing estimates takes {2 * count + 2} rated textures, and there are "
            f"{len(digests)}: one half teaches them, and the other must hold a target and "
            f"{counted(count, 'hit')}. Rate more textures, or lower K."
        )
    with library.database.read() as connection:
        measures = read_features(connection, MEASURES, digests)
    if len(measures) < len(digests):
        raise Unavailable("Some textures are not measured yet.", mend="Refit the estimates.")
    vectors = _backbone_features(library, digests, on_progress)
    measured = np.stack([measures[digest] for digest in digests])
    embedded = np.stack([vectors[d] for d in digests]) if len(vectors) == len(digests) else None
    features = join_features(measured, embedded)
    keys = [attribute.key for attribute in rated.attributes]
    bases = as_table(prior_columns(measured), keys, len(digests))

    hits = np.empty((len(digests), count), np.intp)
    for done, half in enumerate((halves, ~halves)):
        on_progress(done, 2)
        searched, others = np.flatnonzero(half), np.flatnonzero(~half)
        taught = others[np.linspace(0, len(others) - 1, min(len(others), MOST_FITTED), dtype=int)]
        values = _estimates(rated, features, bases, taught, searched)
        hits[searched] = searched[nearest_others(min_max(values), count)]
    source = "image measures" + ("" if embedded is None else " and DINOv2 features")
    return hits, (
        f"Estimates from the originals' {source}, for the query too. Each half of the textures is "
        "searched by itself, with a predictor that learned from the other half's ratings."
    )


def _backbone_features(
    library: Library, digests: list[str], on_progress: Callable[[int, int], None]
) -> dict[str, Vector]:
    """A refit has usually left them all in the cache, and then no runtime needs to start."""
    backbone = Backbone(library)
    if not backbone.key:
        return {}
    with library.database.read() as connection:
        known = read_features(connection, backbone.key, digests)
    if missing := [digest for digest in digests if digest not in known]:
        known |= backbone.of_images(missing, lambda done: on_progress(done, len(missing)))
    return known


def _estimates(rated: Rated, features: Features, bases: Floats, taught: Hits, rows: Hits) -> Floats:
    """Only of the attributes that have an estimate."""
    keys = [attribute.key for attribute in rated.attributes]
    checks, predictor = fit_predictor(
        Features(features.matrix[taught], features.widths),
        keys,
        rated.means[taught],
        rated.counts[taught],
        bases[taught],
    )
    values = bases[rows]
    learned = [column for column, key in enumerate(keys) if key in checks and checks[key].choice]
    unseen = Features(features.matrix[rows], features.widths)
    values[:, learned] = predictor.predict(unseen, values[:, learned])[0]
    known = ~np.isnan(values).any(0)
    if not known.any():
        raise Unavailable("Half of the ratings taught no estimate of any of these attributes.")
    return values[:, known]
