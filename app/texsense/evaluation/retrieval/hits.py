"""Each query's hits, method by method, with their pictures."""

from pydantic import BaseModel, Field

from texsense.catalog.browse import get_textures
from texsense.catalog.links import thumbnail_url
from texsense.evaluation.retrieval.outcome import Asked, Query, Record
from texsense.runtime.library import Library


class Picture(BaseModel):
    id: int
    name: str
    thumbnail_url: str | None = Field(description="Null once the texture is deleted.")


class Hit(Picture):
    met: float | None = Field(
        description="People: 1, 0, or null if missing. Held-out raters: the share of the "
        "attributes on which it meets the query, in the first split."
    )


class QueryHits(BaseModel):
    group: str
    number: int
    target: Picture
    asked: Asked | None
    hits: dict[str, list[Hit]]


class QueryPage(BaseModel):
    total: int
    items: list[QueryHits]


def page_of_queries(
    library: Library, record: Record, group: str | None, *, limit: int, offset: int
) -> QueryPage:
    key = record.evaluation.get_group(group).group
    queries = [query for query in record.queries if query.group == key]
    page = describe_queries(library, record, queries[offset : offset + limit])
    return QueryPage(total=len(queries), items=page)


def describe_queries(library: Library, record: Record, queries: list[Query]) -> list[QueryHits]:
    with library.database.read() as connection:
        present = get_textures(connection, list(record.names))
    pictures = {
        key: Picture(
            id=key, name=name, thumbnail_url=thumbnail_url(present[key]) if key in present else None
        )
        for key, name in record.names.items()
    }
    return [
        QueryHits(
            **query.model_dump(include={"group", "number", "asked"}),
            target=pictures[query.target],
            hits={
                method: [
                    Hit(**dict(pictures[hit]), met=met)
                    for hit, met in zip(hits, query.met[method], strict=True)
                ]
                for method, hits in query.hits.items()
            },
        )
        for query in queries
    ]
