import pytest

from tests.support import import_path, write_images
from texsense.catalog import browse


@pytest.fixture(scope="module")
def small_leaves():
    """So that a few hundred rows are scanned as a large library's are."""
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr("texsense.search.leaves.MOST_IN_A_LEAF", 8)
        patch.setattr("texsense.search.scanning._FEW_ROWS", 0)
        patch.setattr("texsense.search.scanning._FIRST_LEAVES", 1)
        yield


@pytest.fixture
def ids(library, tmp_path):
    names = [f"{'ab'[n % 2]}/{n:02}.png" for n in range(12)]
    import_path(library, write_images(tmp_path / "set", names))
    return [texture.id for texture in browse.list_textures(library)[1]]
