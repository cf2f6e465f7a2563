import pytest

from tests.ratings.samples import IMAGES, add_images
from texsense.ratings.attributes import list_attributes
from texsense.ratings.files.images import ImageMatcher
from texsense.ratings.files.parsing import parse_file
from texsense.ratings.files.vocabulary import Vocabulary
from texsense.ratings.groups import list_groups
from texsense.ratings.options import ImportOptions
from texsense.runtime.library import Library
from texsense.runtime.settings import Settings


@pytest.fixture
def stocked(library, tmp_path):
    return add_images(library, tmp_path)


@pytest.fixture(scope="session")
def parse(tmp_path_factory):
    """Reads a file against the built-in attributes and groups, with no database to wait for."""
    library = Library(Settings(data_dir=tmp_path_factory.mktemp("vocabulary")))
    with library.database.read() as connection:
        words = list_attributes(connection), list_groups(connection)
    library.close()

    def read(content, images=IMAGES, **options):
        content = content.encode() if isinstance(content, str) else content
        matcher = ImageMatcher((place, "lab", name, name) for place, name in enumerate(images))
        return parse_file(content, Vocabulary(*words), matcher, ImportOptions(**options))

    return read
