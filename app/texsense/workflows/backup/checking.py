"""Reads a whole backup to see that it is sound, and that this release can restore it."""

import gzip
import os
import shutil
import sqlite3
import zlib
from collections.abc import Iterator
from contextlib import closing
from pathlib import Path
from typing import IO, cast

from pydantic import BaseModel, ValidationError

from texsense.catalog.files import original_key
from texsense.errors import BadInput, Conflict
from texsense.runtime.migrate import known_schemas
from texsense.workflows.backup import archive as names
from texsense.workflows.backup.archive import Member, damaged, read_members
from texsense.workflows.backup.records import FORMAT, Backup, Contents, Header, Progress, unreported

_MOST_RECORD_BYTES = 32 << 20
_MEGABYTE = 10**6


def open_backup(path: Path) -> IO[bytes]:
    try:
        return path.expanduser().resolve().open("rb")
    except OSError as error:
        raise BadInput(
            f"{path} can't be read: {error.strerror}.", field="file", mend="Check the path."
        ) from error


def check_backup(path: Path, *, progress: Progress = unreported) -> Backup:
    with open_backup(path) as file:
        return check(file, progress)


def check(file: IO[bytes], progress: Progress, *, unpack_to: Path | None = None) -> Backup:
    """`unpack_to` gets the backup's database."""
    members = members_of(file, "Checking the file", progress, unpack_to and unpack_to.parent)
    header = _parsed(Header, next(members))
    if header.format > FORMAT or header.schema_version not in known_schemas():
        raise Conflict(
            f"This backup was made by a newer Texsense (release {header.release[:40]}, format "
            f"{header.format}, schema {header.schema_version[:40]}).",
            field="file",
            mend="Upgrade Texsense to restore it.",
        )
    contents, has_database = None, False
    for member in members:
        if member.name == names.CONTENTS:
            contents = _parsed(Contents, member)
        elif member.name == names.DATABASE:
            has_database = True
            if unpack_to:
                _unpack(member, unpack_to)
        elif _is_original(member.name) and not member.name.endswith(member.finish()):
            raise damaged(f"{member.name!r} is not as it was written")
    if contents is None or not has_database:
        raise damaged("its tables are missing")
    if unpack_to and _schema_of(unpack_to) != header.schema_version:
        raise damaged("its tables are not those that it names")
    return Backup(**dict(header), **dict(contents), file=str(file.name), bytes=_size(file))


def members_of(
    file: IO[bytes], stage: str, progress: Progress, scratch: Path | None
) -> Iterator[Member]:
    total = _size(file) // _MEGABYTE
    for member in read_members(file, scratch):
        progress(stage, file.tell() // _MEGABYTE, total)
        yield member


def _is_original(name: str) -> bool:
    return name == names.FILES + original_key(name.rpartition("/")[2])


def _schema_of(database: Path) -> str | None:
    with closing(sqlite3.connect(database)) as connection:
        try:
            [version] = connection.execute(
                "SELECT max(version_num) FROM alembic_version"
            ).fetchone()
        except sqlite3.DatabaseError:
            return None
    return cast(str | None, version)


def _size(file: IO[bytes]) -> int:
    return os.fstat(file.fileno()).st_size


def _parsed[Record: BaseModel](kind: type[Record], member: Member) -> Record:
    try:
        return kind.model_validate_json(member.read(_MOST_RECORD_BYTES))
    except ValidationError as error:
        raise damaged(f"{member.name} can't be read") from error


def _unpack(member: Member, path: Path) -> None:
    try:
        with (
            gzip.GzipFile(fileobj=cast(IO[bytes], member), mode="rb") as source,
            path.open("wb") as target,
        ):
            shutil.copyfileobj(source, target)
    except (gzip.BadGzipFile, zlib.error, EOFError) as error:
        raise damaged("its tables can't be unpacked") from error
