import asyncio

from texsense.errors import Unavailable
from texsense.web.turns import Turns


def test_a_full_line_refuses_at_once_and_frees_its_places():
    async def crowd():
        turns = Turns(at_once=1, in_line=2)

        async def visit():
            async with turns.take():
                await asyncio.sleep(0)

        first = await asyncio.gather(*(visit() for _ in range(3)), return_exceptions=True)
        return [*first, await visit()]

    outcomes = asyncio.run(crowd())
    assert [isinstance(outcome, Unavailable) for outcome in outcomes] == [False, False, True, False]
