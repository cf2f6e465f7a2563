import pytest

from tests.support import import_path, write_images
from texsense.catalog import browse


@pytest.fixture
def ids(library, tmp_path):
    names = [f"{'ab'[n % 2]}/{n:02}.png" for n in range(12)]
    import_path(library, write_images(tmp_path / "set", names))
    return [texture.id for texture in browse.list_textures(library)[1]]
