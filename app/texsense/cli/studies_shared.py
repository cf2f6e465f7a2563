"""What the commands for studies have in common."""

from typing import Annotated

from typer import Argument, Option

from texsense.cli.library import open_library
lazy from texsense.runtime.library import Library
lazy from texsense.studies.records import get_study

StudyName = Annotated[str, Argument(help="The study's name.")]
Url = Annotated[str, Option(help="Where participants reach the server.")]
Yes = Annotated[bool, Option("--yes", help="Don't ask.")]
LOCAL_URL = "http://127.0.0.1:8000"


def find_study(name: str) -> tuple[Library, int]:
    library = open_library()
    with library.database.read() as connection:
        return library, get_study(connection, name).id
