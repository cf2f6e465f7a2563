"""Whether this machine sees a path that a job's submitter named."""

import socket
from collections.abc import Iterable
from pathlib import Path
from typing import Any, Self

from pydantic import BaseModel

from texsense.errors import NotFound


class Place(BaseModel):
    path: str
    host: str
    # Another machine can have something else at the same path. A share shows the same time.
    modified: int

    @classmethod
    def all_of(cls, *paths: Path | None) -> list[Self]:
        """Leaves out what isn't here either, for the job itself to report."""
        return [
            cls(path=str(path), host=socket.gethostname(), modified=modified)
            for path in paths
            if path and (modified := _modified(path)) is not None
        ]

    def is_seen(self) -> bool:
        modified = _modified(Path(self.path))
        is_home = self.host == socket.gethostname()
        return modified == self.modified or (is_home and modified is not None)


def describe_places(*paths: Path | None) -> list[dict[str, Any]]:
    """For a chunk's setup."""
    return [place.model_dump() for place in Place.all_of(*paths)]


def require_seen(places: Iterable[Place | dict[str, Any]]) -> None:
    for place in map(Place.model_validate, places):
        if not place.is_seen():
            raise NotFound(
                f"{place.path} is out of reach on {socket.gethostname()}.",
                field="path",
                mend="Run the command again on a machine that has it.",
            )


def _modified(path: Path) -> int | None:
    try:
        return path.stat().st_mtime_ns
    except OSError, ValueError:
        return None
