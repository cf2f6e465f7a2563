"""What a backup says about itself."""

from collections.abc import Callable
from datetime import datetime

from pydantic import BaseModel

# Raise it when the archive's layout changes. A new database schema needs no new format.
FORMAT = 1
MOST_NAMED = 1000

# Called with a stage, how much of it is done and how much there is.
Progress = Callable[[str, int, int], None]


def unreported(_stage: str, _done: int, _total: int) -> None:
    pass


class Header(BaseModel):
    format: int
    release: str
    schema_version: str


class Listing(BaseModel):
    """A count, with the first names."""

    count: int = 0
    names: list[str] = []

    def add(self, name: str) -> None:
        self.count += 1
        if len(self.names) < MOST_NAMED:
            self.names.append(name)


class Contents(BaseModel):
    created_at: datetime
    rows: dict[str, int]
    files: int
    # The feature cache's key for each descriptor that the library is indexed with.
    indexed: dict[str, str]
    # Files that stay where they lie.
    linked: Listing
    # Files that belong in the backup, but were lost, changed or out of reach.
    missing: Listing


class Backup(Header, Contents):
    file: str
    bytes: int


class Saved(Backup):
    # Where the earlier backup went, if it holds files that this one lacks.
    kept: str | None


class Restored(Backup):
    stopped_jobs: list[str]
    linked_out_of_reach: Listing
