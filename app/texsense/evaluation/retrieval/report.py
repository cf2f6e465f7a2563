"""The report: one HTML file with the tables, the charts and the hits as pictures."""

from io import BytesIO

import numpy as np
from PIL import Image, ImageOps

from texsense.catalog.browse import Texture, get_textures
from texsense.catalog.renditions import thumbnail
from texsense.errors import TexsenseError
from texsense.evaluation.retrieval.figures import groups_chart, methods_chart
from texsense.evaluation.retrieval.hits import describe_queries
from texsense.evaluation.retrieval.outcome import Query, Record, method_name
from texsense.reports.documents import render
from texsense.runtime.library import Library

# For each group. More would make a file too heavy to mail or to open.
MOST_PICTURED_HITS = 15_000
_PICTURE_SIDE = 96


def render_report(library: Library, record: Record) -> str:
    evaluation, k = record.evaluation, max(record.evaluation.k)
    pictured = {
        group.group: _spaced([query for query in record.queries if query.group == group.group])
        for group in evaluation.groups
    }
    shown = {
        texture_id
        for queries in pictured.values()
        for query in queries
        for ids in ([query.target], *query.hits.values())
        for texture_id in ids
    }
    with library.database.read() as connection:
        textures = get_textures(connection, list(shown))
    return render(
        "evaluation/retrieval/report.html",
        evaluation=evaluation,
        method_name=method_name,
        charts={group.group: methods_chart(group, k) for group in evaluation.groups},
        comparison=groups_chart(evaluation, k) if evaluation.compared else None,
        queries={key: describe_queries(library, record, each) for key, each in pictured.items()},
        pictures={key: _picture(library, texture) for key, texture in textures.items()},
    )


def _spaced(queries: list[Query]) -> list[Query]:
    """All of them, or as many as fit, from all over the list."""
    hits = sum(map(len, queries[0].hits.values())) if queries else 1
    count = min(len(queries), MOST_PICTURED_HITS // hits)
    return [queries[place] for place in np.linspace(0, len(queries) - 1, count).round().astype(int)]


def _picture(library: Library, texture: Texture) -> bytes | None:
    try:
        image = Image.open(BytesIO(thumbnail(library, texture)))
    except TexsenseError:
        return None
    file = BytesIO()
    ImageOps.fit(image, (_PICTURE_SIDE, _PICTURE_SIDE)).save(file, "JPEG", quality=80)
    return file.getvalue()
