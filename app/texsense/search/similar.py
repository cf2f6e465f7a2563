"""Plain visual similarity to a texture or an image, in one descriptor's space."""

import threading
from collections import OrderedDict
from contextlib import ExitStack
from typing import NamedTuple

import numpy as np

from texsense.catalog.browse import require_textures
from texsense.features.cache import Vector
from texsense.features.descriptors import Descriptor, not_indexed
from texsense.ratings.groups import group_key_for
from texsense.runtime.library import Library
from texsense.search.answers import Results, as_results
from texsense.search.hits import hits_at
from texsense.search.likeness import FeatureIndex, load_index
from texsense.search.query import Query
from texsense.search.searcher import Answer, Searcher, Selection

_KEPT_INDEXES = 3


class Likeness(NamedTuple):
    answer: Answer
    # Textures that pass the filters but lack the descriptor's features, and so take no part.
    unindexed: int


class SimilarResults(Results):
    unindexed: int


def as_similar_results(likeness: Likeness) -> SimilarResults:
    return {**as_results(likeness.answer), "unindexed": likeness.unindexed}


class SimilarFinder:
    def __init__(self, library: Library, searcher: Searcher) -> None:
        self._library = library
        self._searcher = searcher
        self._indexes: OrderedDict[str, FeatureIndex] = OrderedDict()
        self._loading = threading.Lock()

    def find(self, descriptor: Descriptor, example: int | Vector, query: Query) -> Likeness:
        """`example` is a texture's id or an image's vector. `query` filters and pages."""
        key = descriptor.cache_key(self._library)
        if key is None:
            raise not_indexed(descriptor, "The library")
        with ExitStack() as transaction:
            with self._loading:  # so that no kept index is newer than the transaction
                selection = transaction.enter_context(self._searcher.select(query))
                index = self._current_index(selection, key)
            connection, space, passes = selection
            if isinstance(example, int):
                require_textures(connection, [example])
                passes[space.rows_of([example])] = False
                if not len(place := np.flatnonzero(index.ids == example)):
                    raise not_indexed(descriptor, f"Texture {example}")
                example = index.vectors[place[0]]
            eligible = passes[index.rows]
            places, distances = index.nearest(
                example,
                eligible,
                query.offset + query.k,
                standardize=descriptor.needs_standardizing,
            )
            page = slice(query.offset, None)
            hits = hits_at(connection, space, index.rows[places[page]], distances[page], [])
        taking_part = np.zeros(len(passes), np.bool_)
        taking_part[index.rows] = eligible
        total, rated = int(np.count_nonzero(eligible)), space.count_rated(taking_part, [])
        answer = Answer(group_key_for(query.group), {}, total, rated, hits, query.colour)
        return Likeness(answer, int(np.count_nonzero(passes)) - total)

    def _current_index(self, selection: Selection, key: str) -> FeatureIndex:
        index = load_index(selection.connection, key, selection.space, self._indexes.get(key))
        self._indexes[key] = index
        self._indexes.move_to_end(key)
        if len(self._indexes) > _KEPT_INDEXES:
            self._indexes.popitem(last=False)
        return index
