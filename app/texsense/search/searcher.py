"""Answers queries."""

import threading
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, field
from functools import partial
from typing import NamedTuple

import numpy as np
import sqlalchemy as sa
from numpy.typing import NDArray

from texsense.ratings.groups import group_key_for
from texsense.runtime.library import Library
from texsense.search.asking import what_is_asked
from texsense.search.fit import Fit, judge_fit
from texsense.search.hits import Hit, hits_at
from texsense.search.keeping import Keeper
from texsense.search.loading import View
from texsense.search.nearest import nearest
from texsense.search.query import Query
from texsense.search.selection import passes_filters
from texsense.search.space import Space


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
        self._keeper = Keeper(library.database)

    def search(self, query: Query, *, example: Mapping[str, float] | None = None) -> Answer:
        """`example` holds the values of an image from outside the library, to start from."""
        with self._keeper.current(_view_of(query)) as (connection, space):
            asked = what_is_asked(space, query, example)
            if asked.colours:
                query = query.model_copy(update={"colour": asked.colours})
            columns = [space.keys.index(key) for key in asked.targets]
            targets = np.array(list(asked.targets.values()))
            weights = np.array(list(asked.weights.values()))
            passes = passes_filters(connection, space, query)
            if columns:
                eligible = passes & space.has_values(columns)
            else:
                eligible = passes & space.has_any_value(list(range(len(space.keys))))
            rank = partial(nearest, space, columns, targets, weights, eligible)
            rows, distances = rank(query.k, query.offset)
            hits = hits_at(connection, space, rows, distances, columns)
        fit, total = None, int(np.count_nonzero(eligible))
        if columns and total:
            best = rank(1)[0][0] if query.offset else rows[0]
            fit = judge_fit(space, columns, targets, weights, passes, best)
        return Answer(
            group_key_for(query.group),
            asked.targets,
            total,
            space.count_rated(eligible, columns),
            hits,
            asked.colours,
            asked.unknown_words,
            fit,
        )

    @contextmanager
    def select(self, query: Query) -> Iterator[Selection]:
        with self._keeper.current(_view_of(query)) as (connection, space):
            yield Selection(connection, space, passes_filters(connection, space, query))

    @contextmanager
    def keeping_up(self) -> Iterator[None]:
        """Meanwhile a thread loads the default group, and each change, ahead of the searches."""
        stop = threading.Event()
        arguments = _view_of(Query()), stop
        threading.Thread(target=self._keeper.keep_up, args=arguments, daemon=True).start()
        try:
            yield
        finally:
            stop.set()


def _view_of(query: Query) -> View:
    return View(group_key_for(query.group), query.study, query.uses_estimates)
