"""Every release must open what earlier ones wrote. Never edit a released version's files."""

import json

import pytest

from tests.backup import sample
from tests.backup.store_version import NEWEST, STORED, open_data_folder
from texsense.workflows.backup.restoring import restore

each_version = pytest.mark.parametrize("version", sorted(STORED.iterdir()), ids=lambda v: v.name)


def assert_holds(given, expected, where):
    """A later release may add fields."""
    if isinstance(expected, dict):
        for key in expected:
            assert_holds(given[key], expected[key], f"{where} {key}")
    elif isinstance(expected, list):
        for pair in zip(given, expected, strict=True):
            assert_holds(*pair, where)
    elif isinstance(expected, float):
        assert given == pytest.approx(expected, abs=1e-4), where
    else:
        assert given == expected, where


def assert_same_answers(app, library, version, folder):
    expected = json.loads((version / "answers.json").read_text("utf-8"))
    questions = [question for question in expected if question.startswith("/")]
    assert_holds(sample.answers(app, library, folder, questions), expected, version.name)


def test_the_newest_version_is_stored_and_small():
    assert NEWEST.is_dir(), "Run python -m tests.backup.store_version"
    assert sum(file.stat().st_size for file in NEWEST.iterdir()) < 400_000


@each_version
def test_a_stored_data_folder_opens(version, app, tmp_path):
    library = open_data_folder(version, tmp_path / "data")
    assert_same_answers(app, library, version, tmp_path)
    library.close()


@each_version
@pytest.mark.parametrize("new_settings", ["postgresql"], indirect=True)
def test_a_stored_backup_restores(version, app, library, tmp_path):
    restore(library, version / "backup.tar")
    assert_same_answers(app, library, version, tmp_path)
