"""Commands import what they need when they run, which keeps --help quick."""

lazy from texsense.runtime.library import Library
lazy from texsense.runtime.settings import load_settings


def open_library() -> Library:
    return Library(load_settings())
