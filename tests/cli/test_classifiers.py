import json
import shlex

import pytest

from tests.classifiers import tiny
from tests.support import cli_json, run_cli


def test_train_classify_switch_and_delete_without_a_server(tmp_path):
    data, folder = tmp_path / "data", tiny.write_swatches(tmp_path / "swatches")
    (folder / "moss/cut.png").write_bytes(tiny.swatch("moss", 9)[:200])
    (tmp_path / "tiny.toml").write_text(tiny.recipe_text())
    weights = tiny.write_weights(tmp_path / "weights.bin")
    name = "my [bold]walls"
    train = ["train", folder, "--name", name, "--recipe", tmp_path / "tiny.toml"]
    first = run_cli(data, *train, "--weights", weights, "--json")
    assert json.loads(first.stdout)["classes"] == ["brick", "moss", "slate"]
    assert "Skipped moss/cut.png: The PNG file is truncated" in first.stderr

    items = cli_json(data, "classify", folder / "slate/0.png", tmp_path / "gone", folder / "moss")
    assert [item.get("label") for item in items] == ["slate", None, *["moss"] * 5, None]
    assert items[0]["file"] == str(folder / "slate/0.png")
    assert sum(items[0]["probabilities"].values()) == pytest.approx(1)
    assert items[-1]["file"] == str(folder / "moss/cut.png")
    assert "damaged" in items[-1]["error"]["cause"]
    signature = {"name": name, "version": 1, "recipe": "tiny.toml", "backbone": tiny.BACKBONE}
    assert all(item["model"] == signature for item in items)
    assert run_cli(data, "classify", tmp_path / "gone", check=False).returncode == 1

    second = run_cli(data, *train, "--weights", weights)
    run_cli(data, *shlex.split(second.stderr.partition("To switch: texsense")[2]))
    assert [card["served"] for card in cli_json(data, "models", "list")] == [False, True]
    assert "Cross-validated accuracy: 100.0%" in run_cli(data, "models", "show", name).stdout
    file = cli_json(data, "models", "export", name, tmp_path)["file"]
    assert cli_json(data, "models", "import", file)["version"] == 3
    assert cli_json(data, "models", "delete", name) == {"deleted": 3}
