"""Exact Top-K: faiss finds the candidates in float32, and float64 puts them in order."""

import faiss
import numpy as np
from numpy.typing import NDArray

from texsense.search.space import SCALE_MIDDLE, Space

_SPARE_CANDIDATES = 64
_FLOAT32_EPSILON = float(np.finfo(np.float32).eps)


def nearest(
    space: Space,
    columns: list[int],
    targets: NDArray[np.float64],
    weights: NDArray[np.float64],
    eligible: NDArray[np.bool_],
    count: int,
) -> tuple[NDArray[np.int64], NDArray[np.float64]]:
    """The rows and distances of the `count` nearest eligible textures. Ties go by id."""
    lows, spans = space.lows[columns], space.spans[columns]
    pulls = weights / spans**2
    if not pulls.any() or not eligible.any():
        rows = np.flatnonzero(eligible)[:count]
        return rows, np.zeros(len(rows))
    rows = _candidates(space, columns, targets, pulls / pulls.max(), eligible, count)
    squared = np.zeros(len(rows))
    for column, target, weight, low, span in zip(
        columns, targets, weights, lows, spans, strict=True
    ):
        squared += weight * ((target - low) / span - (space.values[rows, column] - low) / span) ** 2
    distances = np.sqrt(squared)
    order = np.lexsort((rows, distances))[:count]
    return rows[order], distances[order]


def _candidates(
    space: Space,
    columns: list[int],
    targets: NDArray[np.float64],
    pulls: NDArray[np.float64],
    eligible: NDArray[np.bool_],
    count: int,
) -> NDArray[np.int64]:
    """Rows that surely hold the nearest `count`.

    The squared distance is a constant less the inner product of [2 * pull * target, -pull] with
    [x, x^2], so the nearest rows have the highest scores.
    """
    index = space.index
    size, width = index.shape
    wanted, available = count + _SPARE_CANDIDATES, np.count_nonzero(eligible)
    if wanted >= available:
        return np.flatnonzero(eligible)
    probe = np.zeros((2, width // 2), np.float32)
    probe[:, columns] = 2 * pulls * (targets - SCALE_MIDDLE), -pulls
    bitmap = np.packbits(eligible, bitorder="little") if available < size else None
    selector = None if bitmap is None else faiss.IDSelectorBitmap(bitmap)
    arguments = (faiss.swig_ptr(probe), faiss.swig_ptr(index), width, 1, size)
    faiss.omp_set_num_threads(1)  # per thread; requests already run side by side

    scores, rows = np.empty(wanted, np.float32), np.empty(wanted, np.int64)
    faiss.knn_inner_product(
        *arguments, wanted, faiss.swig_ptr(scores), faiss.swig_ptr(rows), selector
    )
    # Twice the most that float32 can misjudge a score by, as |x| <= 4 and x^2 <= 16.
    doubt = (width + 8) * _FLOAT32_EPSILON * float(np.abs(probe).sum(axis=1) @ (4, 16))
    threshold = float(scores[count - 1]) - doubt
    if scores[-1] < threshold:
        return rows
    # The spare candidates all tie with the last, or nearly, so there may be more that do.
    found = faiss.RangeSearchResult(1)
    faiss.range_search_inner_product(*arguments, threshold, found, selector)
    return np.array(faiss.rev_swig_ptr(found.labels, int(faiss.rev_swig_ptr(found.lims, 2)[1])))
