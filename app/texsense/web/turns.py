"""A bounded line for dropped images, which wait on disk so that a crowd can't fill the memory."""

import asyncio
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager

from texsense.errors import Unavailable


class Turns:
    def __init__(self, *, at_once: int = 2, in_line: int = 64) -> None:
        self._turns = asyncio.Semaphore(at_once)
        self._places = asyncio.Semaphore(in_line)

    @asynccontextmanager
    async def take(self) -> AsyncIterator[None]:
        if self._places.locked():
            raise Unavailable("Too many images are waiting.", mend="Try again.")
        async with self._places, self._turns:
            yield
