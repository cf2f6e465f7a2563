"""Small tables of ratings, and ways to look at what a library stored."""

from io import BytesIO

import openpyxl
import sqlalchemy as sa

from tests.support import import_path, write_images
from texsense.catalog.tables import textures
from texsense.ratings.attributes import list_attributes
from texsense.ratings.importing import import_ratings
from texsense.ratings.means import rating_totals
from texsense.ratings.options import ImportOptions

IMAGES = ["wood/oak.png", "wood/ash.png", "stone/007.png"]
# Rater, image, contrast and feature density.
ANSWERS = [
    ("r1", "oak", 6, 9),
    ("r1", "ash", 4, 5),
    ("r1", "007", 1, 2),
    ("r2", "oak", 8, 7),
    ("r2", "ash", 3, 5),
    ("r2", "007", 2, 4),
]
MEANS = {
    ("wood/oak.png", "contrast"): (7, 2),
    ("wood/ash.png", "contrast"): (3.5, 2),
    ("stone/007.png", "contrast"): (1.5, 2),
    ("wood/oak.png", "feature_density"): (8, 2),
    ("wood/ash.png", "feature_density"): (5, 2),
    ("stone/007.png", "feature_density"): (3, 2),
}


def table(header, row, answers=ANSWERS):
    """`row` is a template with {r}, {i}, {c} and {d} for the parts of an answer."""
    return "\n".join([header, *(row.format(r=r, i=i, c=c, d=d) for r, i, c, d in answers)]) + "\n"


def wide(answers=ANSWERS):
    return table("rater,group,image,contrast,feature_density", "{r},art,{i}.png,{c},{d}", answers)


def workbook(**sheets):
    book = openpyxl.Workbook()
    book.remove(book.active)
    for title, rows in sheets.items():
        page = book.create_sheet(title)
        for row in rows:
            page.append(row)
    file = BytesIO()
    book.save(file)
    return file.getvalue()


def add_images(library, folder, names=IMAGES, collection="lab"):
    import_path(library, write_images(folder / collection, names), collection=collection)
    return library


def load(library, content, name="pilot.csv", **options):
    content = content.encode() if isinstance(content, str) else content
    return import_ratings(library, BytesIO(content), name, ImportOptions(**options))


def means(library, group="all"):
    """The mean and the number of votes, by texture name and attribute."""
    with library.database.read() as connection:
        names = dict(connection.execute(sa.select(textures.c.id, textures.c.name)).all())
        return {
            (names[texture], attribute): (round(total / votes, 9), votes)
            for texture, attribute, total, votes in rating_totals(connection, group=group)
        }


def attributes_of(library):
    with library.database.read() as connection:
        return {attribute.key: attribute for attribute in list_attributes(connection)}
