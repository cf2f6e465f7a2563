"""Commands import what they need when they run, which keeps --help quick."""

from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from texsense.runtime.library import Library


def open_library() -> Library:
    from texsense.runtime.library import Library
    from texsense.runtime.settings import load_settings

    return Library(load_settings())
