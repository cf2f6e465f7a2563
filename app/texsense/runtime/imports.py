import gc
from collections.abc import Iterator
from contextlib import contextmanager


@contextmanager
def lasting_imports() -> Iterator[None]:
    """Imports make a great many objects and next to no garbage, so collecting only slows them."""
    gc.disable()
    try:
        yield
    finally:
        gc.freeze()
        gc.enable()
