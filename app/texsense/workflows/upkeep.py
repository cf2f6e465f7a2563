"""What a server or a worker does in the background for as long as it runs."""

import logging
import threading
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import NoReturn

from texsense.catalog.uploads import discard_abandoned
from texsense.errors import TexsenseError
from texsense.runtime.database import current_revision
from texsense.runtime.failures import DATABASE_FAILURES, StoreFailure, first_line
from texsense.runtime.library import Library

_TIDY_SECONDS = 3600
_ALIVE_SECONDS = 5

logger = logging.getLogger(__name__)


def start_upkeep(library: Library, *, alive_file: Path | None = None) -> None:
    """Raises at once for a store that is wrong or out of reach."""
    library.check_store()
    chores = {partial(_tidy, library): _TIDY_SECONDS}
    if alive_file:
        chores[partial(_show_life, library, alive_file)] = _ALIVE_SECONDS
    for chore in chores.items():
        threading.Thread(target=_repeat, args=chore, daemon=True).start()


def _tidy(library: Library) -> None:
    library.store.clear_drafts()
    discard_abandoned(library)


def _show_life(library: Library, file: Path) -> None:
    with library.database.glance() as connection:
        current_revision(connection)
    file.touch()


def _repeat(chore: Callable[[], None], seconds: float) -> NoReturn:
    while True:
        try:
            chore()
        except (TexsenseError, OSError, StoreFailure, *DATABASE_FAILURES) as error:
            logger.warning("Upkeep will be tried again: %s", first_line(error))
        time.sleep(seconds)
