"""Simulated raters, whose answers are known functions of an image."""

import numpy as np
import sqlalchemy as sa

from tests.support import InlineJob, import_path, rate, write_images
from texsense.catalog.tables import textures
from texsense.features.cache import read_features
from texsense.features.measures import MEASURES
from texsense.ratings.attributes import create_attribute
from texsense.search.query import Query
from texsense.search.searcher import Searcher
from texsense.vision.measures import MEASURE_NAMES
from texsense.workflows.estimating import refresh_request, run_estimate


def add_textures(library, folder, count, *, first_seed=0, **options):
    names = [f"{seed:02}.png" for seed in range(first_seed, first_seed + count)]
    import_path(library, write_images(folder, names, first_seed=first_seed), **options)


def vividness(library):
    """By texture id, a simulated answer that rises with colour."""
    with library.database.read() as connection:
        digests = dict(connection.execute(sa.select(textures.c.id, textures.c.digest)).all())
        measures = read_features(connection, MEASURES, digests.values())
    chroma = np.array([measures[d][MEASURE_NAMES.index("chroma")] for d in digests.values()])
    answers = (5 + 1.5 * (chroma - chroma.mean()) / chroma.std()).clip(1, 9)
    return dict(sorted(zip(digests, answers.tolist(), strict=True)))


def rate_vividness(library, count, *, group="art"):
    with library.database.change() as change:
        create_attribute(change, "vividness")
    answers = list(vividness(library).items())[:count]
    rate(library, [(group, "r", texture, "vividness", value) for texture, value in answers])


def refresh(library):
    result = run_estimate(library, InlineJob(), **refresh_request(library).params)
    assert refresh_request(library) is None
    return result


def hits(library, searcher=None, **query):
    answer = (searcher or Searcher(library)).search(Query(k=1000, **query))
    return {hit.texture.id: hit for hit in answer.hits}


def agreement(library, found, key="vividness"):
    """Of the estimates among these hits with the simulated answers."""
    truth = vividness(library)
    pairs = [(hit.values[key], truth[id]) for id, hit in found.items() if not hit.raters[key]]
    return np.corrcoef(np.transpose(pairs))[0, 1]
