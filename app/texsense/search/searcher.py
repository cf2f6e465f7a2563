"""Answers queries from spaces that it keeps in step with the database."""

import threading
from collections import OrderedDict
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np
import sqlalchemy as sa
from numpy.typing import NDArray

from texsense.ratings.groups import group_key_for
from texsense.runtime.database import current_revision
from texsense.runtime.library import Library
from texsense.search.asking import what_is_asked
from texsense.search.fit import Fit, judge_fit
from texsense.search.hits import Hit, hits_at
from texsense.search.loading import View, load_space
from texsense.search.nearest import nearest
from texsense.search.query import Query
from texsense.search.selection import holds, passes_filters
from texsense.search.space import Space

_KEPT_SPACES = 8


@dataclass(frozen=True)
class Answer:
    group: str
    query: dict[str, float]
    total: int
    rated: int
    hits: list[Hit]
    colours: list[str]
    unknown_words: list[str] = field(default_factory=list)
    fit: Fit | None = None


class Selection(NamedTuple):
    """A space, the transaction that it is current in, and which of its rows pass the filters."""

    connection: sa.Connection
    space: Space
    passes: NDArray[np.bool_]


class Searcher:
    def __init__(self, library: Library) -> None:
        self._library = library
        self._spaces: OrderedDict[View, Space] = OrderedDict()
        self._loading = threading.Lock()

    def search(self, query: Query, *, example: Mapping[str, float] | None = None) -> Answer:
        """`example` holds the values of an image from outside the library, to start from."""
        with self._library.database.read() as connection:
            space = self._current_space(connection, query)
            asked = what_is_asked(space, query, example)
            if asked.colours:
                query = query.model_copy(update={"colour": asked.colours})
            columns = [space.keys.index(key) for key in asked.targets]
            targets = np.array(list(asked.targets.values()))
            weights = np.array(list(asked.weights.values()))
            passes = passes_filters(connection, space, query)
            eligible, rated = (
                passes & holds(space.has_value, columns),
                holds(space.is_rated, columns),
            )
            count = query.offset + query.k
            rows, distances = nearest(space, columns, targets, weights, eligible, count)
            page = slice(query.offset, None)
            hits = hits_at(connection, space, rows[page], distances[page], rated)
        fit = None
        if columns and len(rows):
            fit = judge_fit(space, columns, targets, weights, passes, rows[0])
        return Answer(
            group_key_for(query.group),
            asked.targets,
            int(np.count_nonzero(eligible)),
            int(np.count_nonzero(eligible & rated)),
            hits,
            asked.colours,
            asked.unknown_words,
            fit,
        )

    @contextmanager
    def select(self, query: Query) -> Iterator[Selection]:
        with self._library.database.read() as connection:
            space = self._current_space(connection, query)
            yield Selection(connection, space, passes_filters(connection, space, query))

    def _current_space(self, connection: sa.Connection, query: Query) -> Space:
        view = View(group_key_for(query.group), query.study, query.uses_estimates)
        # The transaction's first query is under the lock, so no kept space is newer than it.
        with self._loading:
            revision = current_revision(connection)
            space = self._spaces.get(view)
            if space is None or space.revision != revision:
                space = self._spaces[view] = load_space(connection, view, revision, space)
            self._spaces.move_to_end(view)
            if len(self._spaces) > _KEPT_SPACES:
                self._spaces.popitem(last=False)
            return space
