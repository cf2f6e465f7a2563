"""Records the examples of the API's description: python -m tests.web.examples.record

A new GET route with no required parameter is called by itself. Others need a line in tour.py.
"""

import sys
import tempfile
from contextlib import closing
from pathlib import Path

from tests.support import import_path, running_server
from tests.web.examples.recorder import Recorder
from tests.web.examples.tour import take_tour, write_textures
from texsense.runtime.library import Library
from texsense.runtime.settings import Settings
from texsense.web.openapi import EXAMPLES


def main():
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch)
        settings = Settings(data_dir=folder / "data", database_url=None, storage_url=None)
        with closing(Library(settings)) as library:
            import_path(library, write_textures(folder / "surfaces"))
        with running_server(settings.data_dir, env={"HF_HUB_OFFLINE": "1"}) as server:
            take_tour(call := Recorder(server.client))
    if lacking := [route for route in call.routes if route not in call.calls]:
        sys.exit(f"tests/web/examples/tour.py has no call of {', '.join(lacking)}.")
    text = call.as_text()
    for private in server.token, scratch, str(Path.cwd()), f"{Path.home()}/":
        assert private not in text, f"An answer holds {private}"
    Path(str(EXAMPLES)).write_text(text)
    print(f"Recorded {len(call.routes)} routes in {len(text) // 1000} KB.")


if __name__ == "__main__":
    main()
