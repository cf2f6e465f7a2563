"""What the commands for studies have in common."""

from typing import TYPE_CHECKING, Annotated

from typer import Argument, Option

from texsense.cli.library import open_library

if TYPE_CHECKING:
    from texsense.runtime.library import Library

StudyName = Annotated[str, Argument(help="The study's name.")]
Url = Annotated[str, Option(help="Where participants reach the server.")]
Yes = Annotated[bool, Option("--yes", help="Don't ask.")]
LOCAL_URL = "http://127.0.0.1:8000"


def find_study(name: str) -> tuple[Library, int]:
    from texsense.studies.records import get_study

    library = open_library()
    with library.database.read() as connection:
        return library, get_study(connection, name).id
