"""Stores the sample library as this release writes it, for later releases to open.

Run `python -m tests.backup.store_version` from the checkout, before a release with a new schema.
"""

import json
import sys
import tarfile
import tempfile
from pathlib import Path

import sqlalchemy as sa

from tests.backup import sample
from tests.support import TOKEN
from texsense.catalog.tables import folders
from texsense.runtime.library import Library
from texsense.runtime.migrate import known_schemas
from texsense.runtime.settings import Settings
from texsense.web.app import create_app
from texsense.workflows.backup.records import FORMAT
from texsense.workflows.backup.saving import back_up
from texsense.workflows.study_withdrawal import scrub

STORED = Path(__file__).with_name("versions")
NEWEST = STORED / f"format-{FORMAT}-schema-{known_schemas()[-1]}"


def own_settings(data_dir):
    apart = {"database_url": None, "storage_url": None, "estimate_features": "measures"}
    return Settings(data_dir=data_dir, token=TOKEN, **apart)


def open_data_folder(version, data_dir):
    with tarfile.open(version / "data-folder.tar.xz") as archive:
        archive.extractall(data_dir, filter="data")
    return Library(own_settings(data_dir))


def _anonymous(info):
    info.uid = info.gid = 0
    info.uname = info.gname = ""
    return None if info.name == "files/renditions" else info


def store_version(work, target):
    library = Library(own_settings(work / "data"))
    sample.build(library, work)
    with library.database.write() as connection:
        elsewhere = sa.func.replace(folders.c.location, str(work), "/made-up")
        connection.execute(sa.update(folders).values(location=elsewhere))
    answers = json.dumps(sample.answers(create_app(library), library, work), ensure_ascii=False)
    scrub(library)
    database = work / "data/library.sqlite"
    for place in (work, STORED.parents[2]):
        assert str(place).encode() not in database.read_bytes() + answers.encode()

    target.mkdir(parents=True)
    back_up(library, target / "backup.tar")
    library.close()
    with tarfile.open(target / "data-folder.tar.xz", "w:xz") as archive:
        for name in ("library.sqlite", "files"):
            archive.add(work / "data" / name, name, filter=_anonymous)
    (target / "answers.json").write_text(answers + "\n", "utf-8")


if __name__ == "__main__":
    if NEWEST.exists():
        sys.exit(f"{NEWEST} exists. Delete it first, but only if it was never released.")
    with tempfile.TemporaryDirectory() as folder:
        store_version(Path(folder).resolve(), NEWEST)
    print(NEWEST, sum(file.stat().st_size for file in NEWEST.iterdir()), "bytes")
