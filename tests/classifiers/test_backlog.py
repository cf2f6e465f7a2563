from contextlib import ExitStack

import pytest

from texsense.classifiers.backlog import MAX_REQUEST_IMAGES, MAX_REQUEST_MB, Backlog
from texsense.errors import Unavailable

LARGEST = {"requests": 1, "images": MAX_REQUEST_IMAGES, "bytes": MAX_REQUEST_MB * 2**20}


@pytest.mark.parametrize(("what", "fitting"), [("requests", 64), ("images", 2), ("bytes", 2)])
def test_a_full_backlog_refuses_and_an_idle_one_takes_the_largest_request(what, fitting):
    backlog = Backlog()
    with ExitStack() as held:
        early = held.enter_context(backlog.ticket())
        for _ in range(fitting):
            backlog.add(held.enter_context(backlog.ticket()), **{what: LARGEST[what]})
        with pytest.raises(Unavailable):
            held.enter_context(backlog.ticket())
        with pytest.raises(Unavailable):
            backlog.add(early, **{what: 1})
    for _ in range(100):
        with backlog.ticket() as ticket:
            backlog.add(ticket, **LARGEST)
