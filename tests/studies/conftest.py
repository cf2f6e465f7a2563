import pytest

from tests.studies.people import stock


@pytest.fixture
def lab(library, client, tmp_path):
    """The API of a library with 20 textures."""
    stock(library, tmp_path)
    return client
