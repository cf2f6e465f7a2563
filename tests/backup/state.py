"""Reads a library's state without the code under test."""

import hashlib

import sqlalchemy as sa


def rows_of(library):
    found = sa.MetaData()
    with library.database.read() as connection:
        found.reflect(connection)
        return {
            name: sorted((tuple(row) for row in connection.execute(table.select())), key=repr)
            for name, table in found.tables.items()
        }


def files_of(library):
    root = library.settings.data_dir / "files"
    return {
        str(path.relative_to(root)): hashlib.sha256(path.read_bytes()).hexdigest()
        for path in root.rglob("*")
        if path.is_file() and path.parent.name != "libraries"  # the marks of the store itself
    }
