import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.support import import_path, write_images
from texsense.catalog import browse
from texsense.features.cache import read_features, write_features
from texsense.features.descriptors import ImportDescriptor, get_descriptor
from texsense.search.likeness import FeatureIndex
from texsense.search.query import Query
from texsense.search.searcher import Searcher
from texsense.search.similar import SimilarFinder
from texsense.workflows.deleting import delete_textures


def brute_force(vectors, vector, standardize):
    gaps = vectors.astype(float) - vector
    if standardize:
        deviations = vectors.astype(float).std(axis=0)
        gaps /= np.where(deviations > 1e-9, deviations, np.inf) * np.sqrt(len(vector))
    return np.sqrt((gaps**2).sum(axis=1))


@given(
    seed=st.integers(0, 2**32),
    shape=st.sampled_from([(1, 4), (40, 1), (300, 22), (200, 768)]),
    count=st.sampled_from([1, 20, 500]),
    standardize=st.booleans(),
)
def test_equals_brute_force(seed, shape, count, standardize):
    rng = np.random.default_rng(seed)
    scales = rng.choice([0, 0.01, 1, 100], shape[1])
    distinct = (rng.normal(size=shape) * scales + 50).astype(np.float32)
    vectors, ids = distinct[rng.integers(0, shape[0], shape[0])], np.arange(shape[0])
    eligible = rng.random(shape[0]) < 0.8

    index = FeatureIndex(0, 0, ids, ids, vectors)
    places, distances = index.nearest(distinct[0], eligible, count, standardize=standardize)

    exact = brute_force(vectors, distinct[0], standardize)
    assert places.tolist() == sorted(ids[eligible], key=lambda n: (exact[n], n))[:count]
    assert np.allclose(distances, exact[places], rtol=1e-10, atol=0)


def test_a_kept_finder_follows_the_library_and_the_cache(library, ids, tmp_path):
    kept, measures = SimilarFinder(library, Searcher(library)), get_descriptor("measures")
    slow = ImportDescriptor("slow", "", "slow-1", needs_standardizing=False)

    def check(descriptor):
        textures = browse.list_textures(library)[1]
        with library.database.read() as connection:
            cached = read_features(connection, descriptor.key, [t.digest for t in textures])
        vectors = {t.id: cached[t.digest] for t in textures if t.digest in cached}
        table, standardize = np.array(list(vectors.values())), descriptor.needs_standardizing
        exact = dict(zip(vectors, brute_force(table, vectors[ids[0]], standardize), strict=True))
        del exact[ids[0]]
        answer, unindexed = kept.find(descriptor, ids[0], Query())
        assert [hit.texture.id for hit in answer.hits] == sorted(exact, key=exact.get)
        assert {hit.texture.id: hit.distance for hit in answer.hits} == pytest.approx(exact)
        assert (answer.total, unindexed) == (len(exact), len(textures) - len(vectors))

    def index(count):
        textures = browse.list_textures(library, limit=count)[1]
        with library.database.write() as connection:
            write_features(connection, slow.key, {t.digest: np.sin([t.id, 1]) for t in textures})

    for change in (
        lambda: index(4),
        lambda: index(9),
        lambda: delete_textures(library, [ids[2]]),
        lambda: import_path(library, write_images(tmp_path / "set", ["a/04.png"], first_seed=70)),
        lambda: import_path(library, write_images(tmp_path / "more", ["x.png"], first_seed=40)),
    ):
        change()
        check(measures)
        check(slow)
