import json

import pytest
from PIL import Image
from typer.testing import CliRunner

from tests.classifiers.tiny import swatch, write_swatches
from tests.support import import_path, rate
from texsense.catalog.browse import relabel
from texsense.cli import search_options
from texsense.cli.main import app
from texsense.errors import BadInput
from texsense.runtime.library import Library
from texsense.runtime.settings import Settings


@pytest.fixture
def run(tmp_path, monkeypatch):
    """Textures 1-3 are red, 4-6 green and 7-9 blue. The groups disagree on their contrast."""
    library = Library(Settings(data_dir=tmp_path / "library"))
    import_path(library, write_swatches(tmp_path / "set", each=3))
    rate(library, [("art", "r", n, "contrast", n) for n in (1, 2, 3)])
    rate(library, [("non-art", "r", n, "contrast", 10 - n) for n in (1, 2, 3)])
    monkeypatch.setattr("texsense.cli.search_options.refreshed_library", lambda *_: library)
    monkeypatch.setenv("TEXSENSE_DATA_DIR", str(tmp_path / "library"))
    monkeypatch.chdir(tmp_path)
    return lambda *args: CliRunner().invoke(app, args, catch_exceptions=False)


def test_words_ranges_and_colours(run):
    done = run("search", "very", "fine, shiny", "regularity=3", "min.contrast=1", "--color", "gray")
    assert "Not understood, and left out: shiny." in done.stderr
    assert "Asked for: coarseness=9 regularity=3 colour=gray" in done.stderr
    assert json.loads(run("search", "green", "--json").stdout)["total"] == 3
    with pytest.raises(BadInput, match=r"min\.contrast=5"):
        run("search", "contrast>=5")
    relabel(search_options.refreshed_library(), [1], "Bricks")
    with pytest.raises(BadInput) as refusal:
        run("search", "brick")
    assert "--label Bricks" in refusal.value.mend


def test_two_groups_side_by_side(run):
    done = run("search", "bold", "--source", "rated", "--group", "art", "--compare", "non-art")
    first = done.stdout.splitlines()[1].split()
    assert first == ["3", "brick/2.png", "2.500", "2", "brick/1.png", "0.000"]
    assert done.stderr.count("Nothing is close. Leaving out contrast") == 1


def test_an_example_is_an_id_or_a_file(run, tmp_path):
    (tmp_path / "mine.png").write_bytes(swatch("slate", 1))
    for command in (["search", "--like"], ["similar"]):
        by_file, by_id = (
            json.loads(run(*command, example, "--json").stdout)["results"]
            for example in ("mine.png", "8")
        )
        assert (by_file[0]["id"], by_file[0]["distance"]) == (8, pytest.approx(0, abs=1e-3))
        assert [hit["id"] for hit in by_file[1:]] == [hit["id"] for hit in by_id]
        with pytest.raises(BadInput, match="neither"):
            run(*command, "absent.png")


def test_scales_vocabulary_and_map(run, tmp_path):
    contrast = run("scales", "--source", "rated", "--group", "art").stdout.splitlines()[1]
    assert "█ █ █" in contrast
    assert contrast.split()[-3:] == ["1", "2", "3"]
    assert "coarseness=8" in run("vocabulary").stdout

    items = json.loads(run("map", "--out", "map.png", "--label", "moss", "--json").stdout)["items"]
    assert [item["id"] for item in items] == [4, 5, 6]
    counted = sorted(Image.open(tmp_path / "map.png").getcolors(2**24))
    red, green, blue = next(colour for _, colour in counted[::-1] if len(set(colour)) > 1)
    assert green > max(red, blue)
    with pytest.raises(BadInput, match="exists"):
        run("map", "--out", "map.png")
