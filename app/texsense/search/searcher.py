"""Answers queries from spaces that it keeps in step with the database."""

import threading
import unicodedata
from collections import OrderedDict
from dataclasses import dataclass
from itertools import compress

import numpy as np
import sqlalchemy as sa
from numpy.typing import NDArray

from texsense.catalog.browse import Texture, get_collection_id, get_textures
from texsense.ratings.groups import group_key_for
from texsense.runtime.database import current_revision
from texsense.runtime.library import Library
from texsense.search.loading import View, load_space
from texsense.search.nearest import nearest
from texsense.search.query import Query, resolve_targets
from texsense.search.space import Space

_KEPT_SPACES = 8


@dataclass(frozen=True)
class Hit:
    texture: Texture
    distance: float
    estimated: bool
    values: dict[str, float]
    normalized: dict[str, float]
    raters: dict[str, int]


@dataclass(frozen=True)
class Answer:
    group: str
    query: dict[str, float]
    total: int
    rated: int
    hits: list[Hit]


class Searcher:
    def __init__(self, library: Library) -> None:
        self._library = library
        self._spaces: OrderedDict[View, Space] = OrderedDict()
        self._loading = threading.Lock()

    def search(self, query: Query) -> Answer:
        with_estimates = query.source == "any" and query.study is None
        view = View(group_key_for(query.group), query.study, with_estimates)
        with self._library.database.read() as connection:
            space = self._current_space(connection, view)
            targets, weights = resolve_targets(query, space.attributes)
            columns = [
                n for n, attribute in enumerate(space.attributes) if attribute.key in targets
            ]
            valued, rated = _holds(space.has_value, columns), _holds(space.is_rated, columns)
            eligible = _filtered(connection, space, query, valued)
            rows, distances = nearest(
                space,
                columns,
                np.array(list(targets.values())),
                np.array(list(weights.values())),
                eligible,
                query.offset + query.k,
            )
            page = slice(query.offset, None)
            hits = _hits(connection, space, rows[page], distances[page], rated)
        total, rated_total = np.count_nonzero(eligible), np.count_nonzero(eligible & rated)
        return Answer(view.group, targets, int(total), int(rated_total), hits)

    def _current_space(self, connection: sa.Connection, view: View) -> Space:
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


def _holds(by_attribute: NDArray[np.bool_], columns: list[int]) -> NDArray[np.bool_]:
    """For each texture: on every named attribute or, where none is named, on any."""
    return np.asarray(by_attribute[columns].all(0) if columns else by_attribute.any(0))


def _filtered(
    connection: sa.Connection, space: Space, query: Query, eligible: NDArray[np.bool_]
) -> NDArray[np.bool_]:
    if query.collection:
        wanted = [get_collection_id(connection, name) for name in query.collection]
        eligible = eligible & np.isin(space.collection_ids, wanted)
    if query.label:
        labels = [unicodedata.normalize("NFC", label) for label in query.label]
        codes = [space.code_of_label.get(label, -1) for label in labels]
        eligible = eligible & np.isin(space.label_codes, codes)
    if query.id:
        eligible = eligible & np.isin(space.ids, query.id)
    return eligible


def _hits(
    connection: sa.Connection,
    space: Space,
    rows: NDArray[np.int64],
    distances: NDArray[np.float64],
    rated: NDArray[np.bool_],
) -> list[Hit]:
    ids = space.ids[rows].tolist()
    found = get_textures(connection, ids)
    keys = [attribute.key for attribute in space.attributes]
    present = space.has_value[:, rows].T.tolist()
    values, normalized, raters = (
        [
            dict(compress(zip(keys, row, strict=True), has))
            for row, has in zip(table.tolist(), present, strict=True)
        ]
        for table in (space.values[rows], space.normalized(rows), space.raters[rows])
    )
    textures = [found[texture_id] for texture_id in ids]
    estimated = (~rated[rows]).tolist()
    return list(map(Hit, textures, distances.tolist(), estimated, values, normalized, raters))
