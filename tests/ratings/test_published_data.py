import pandas as pd
import pytest

from tests.ratings.samples import load, means
from tests.support import import_path
from texsense.ratings.attributes import key_for
from texsense.runtime.library import Library
from texsense.runtime.settings import Settings


@pytest.fixture
def library(tmp_path):
    opened = Library(Settings(data_dir=tmp_path))
    yield opened
    opened.close()


def assert_means(library, group, expected, votes):
    stored = means(library, group)
    assert len(stored) == expected.size
    for (image, column), value in expected.stack().items():
        assert stored[image, key_for(column)] == (pytest.approx(value), votes)


def test_objects_rated_on_six_points(library, real_data):
    import_path(library, real_data / "objects", link=True)
    path = real_data / "ratings/objects-by-rater.csv"
    summary = load(library, path.read_bytes(), create=True, scale="1-6")
    assert (summary.added, summary.raters, summary.ignored_columns) == (60_000, 40, [])
    answers = pd.read_csv(path).query("group == 'gray'").drop(columns=["group", "rater"])
    assert_means(library, "gray", 1 + (answers.groupby("image").mean() - 1) * 8 / 5, 20)


def test_published_means_of_materials(library, real_data):
    import_path(library, real_data / "materials", link=True)
    path = real_data / "ratings/materials-means.csv"
    summary = load(library, path.read_bytes(), create=True, group="art")
    assert len(summary.created_attributes) == 16
    assert_means(library, "art", pd.read_csv(path, index_col="image"), 1)
