"""A database works only with the store that holds its files."""

import shutil
from concurrent.futures import ThreadPoolExecutor

import pytest
import sqlalchemy as sa

from tests.support import image_bytes, import_path, run_cli, write_images
from texsense.catalog.browse import list_textures
from texsense.catalog.files import read_main_file
from texsense.errors import Conflict
from texsense.runtime.library import Library
from texsense.runtime.settings import Settings
from texsense.runtime.tables import file_store
from texsense.workflows.backup.restoring import restore
from texsense.workflows.backup.saving import back_up


def is_accepted(library, folder):
    """As by another process, which has that folder for its store."""
    other = Library(library.settings.model_copy(update={"storage_url": str(folder)}))
    try:
        other.check_store()
    except Conflict:
        return False
    finally:
        other.close()
    return True


def test_of_stores_that_start_together_only_one_is_accepted(library, tmp_path):
    folders = [tmp_path / name for name in "aabbcc"]
    with ThreadPoolExecutor(len(folders)) as pool:
        outcomes = list(pool.map(lambda folder: is_accepted(library, folder), folders))
    first, second = (folder for folder, accepted in zip(folders, outcomes, strict=True) if accepted)
    assert first == second
    assert [mark.parent.parent for mark in tmp_path.glob("?/libraries/*")] == [first]
    assert is_accepted(library, shutil.move(first, tmp_path / "moved"))


def test_a_library_from_before_marks_takes_only_a_store_with_files(library, tmp_path):
    import_path(library, write_images(tmp_path / "mine", ["a.png"]))
    shutil.rmtree((files := library.settings.data_dir / "files") / "libraries")
    with library.database.write() as connection:
        connection.execute(sa.delete(file_store))
    assert not is_accepted(library, tmp_path / "empty")
    write_images(tmp_path / "another/originals/00", ["b.png"])
    assert not is_accepted(library, tmp_path / "another")
    assert is_accepted(library, files)


def test_a_new_database_takes_a_store_in_use_only_by_a_restore(library, tmp_path):
    first = Library(Settings(data_dir=tmp_path / "first"))
    import_path(first, write_images(tmp_path / "mine", ["a.png"]))
    back_up(first, tmp_path / "b.tar")
    first.close()
    files = tmp_path / "first/files"
    assert not is_accepted(library, files)
    moved = Library(library.settings.model_copy(update={"storage_url": str(files)}))
    restore(moved, tmp_path / "b.tar")
    assert read_main_file(moved, 1) == image_bytes(0)
    moved.close()


def test_after_its_store_is_lost_a_library_goes_on_when_asked(tmp_path):
    (library := Library(Settings(data_dir=tmp_path))).check_store()
    lost = shutil.move(tmp_path / "files", tmp_path / "lost")
    assert not is_accepted(library, tmp_path / "files")
    run_cli(tmp_path, "doctor", "--accept-store", env={"TEXSENSE_FLOAT32": "1"})
    assert is_accepted(library, tmp_path / "files")
    assert not is_accepted(library, lost)
    library.close()


@pytest.mark.parametrize("new_settings", ["postgresql"], indirect=True)
def test_a_backup_moves_a_library_to_a_bucket_and_back(new_settings, s3_server, tmp_path):
    places = [
        Settings(data_dir=tmp_path / "laptop"),
        new_settings(**s3_server.settings()),
        Settings(data_dir=tmp_path / "another"),
    ]
    library = Library(places[0])
    import_path(library, write_images(tmp_path / "mine", ["a.png", "b.png"]))
    for settings in places[1:]:
        assert back_up(library, tmp_path / "b.tar", replace=True).missing.count == 0
        library.close()
        restore(library := Library(settings), tmp_path / "b.tar")
        library.close()
        library = Library(settings)
        textures = list_textures(library)[1]
        contents = {each.name: read_main_file(library, each.id) for each in textures}
        assert contents == {"a.png": image_bytes(0), "b.png": image_bytes(1)}
    library.close()
