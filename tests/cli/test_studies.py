import json

from typer.testing import CliRunner

from tests.studies.people import stock
from texsense.cli.main import app
from texsense.runtime.library import Library
from texsense.runtime.settings import Settings


def test_a_study_from_the_terminal(tmp_path, monkeypatch):
    monkeypatch.setenv("TEXSENSE_DATA_DIR", str(tmp_path / "data"))
    stock(Library(Settings(data_dir=tmp_path / "data")), tmp_path)

    def run(*args):
        return CliRunner().invoke(app, ["studies", *map(str, args)])

    def result(*args):
        return json.loads(run(*args, "--json").stdout)

    design = result("defaults")
    design["texts"]["title"] = "纹理"
    (tmp_path / "design.json").write_text(json.dumps(design, ensure_ascii=False), "utf-16")
    fields = ["set_size=5", "size=32", "attributes=Contrast, roughness", "completion_code=007"]
    study = result("create", "pilot", *fields, "--design", tmp_path / "design.json")
    assert (study["stimuli"], study["sets"], study["texts"]["title"]) == (15, 3, "纹理")
    assert run("edit", "pilot", "set_size").exception.field == "set_size"
    edited = result("edit", "pilot", "wording.contrast.low=Flau", "grey=false")
    assert (edited["attributes"][0]["low"], edited["design"]["grey"]) == ("Flau", False)
    words = result("texts", "pilot")
    words["wording"]["roughness"]["name"], words["group_labels"]["art"] = "粗糙度", "艺术"
    (tmp_path / "words.json").write_text(json.dumps(words))
    translated = result("edit", "pilot", "--design", tmp_path / "words.json")
    assert (result("texts", "pilot"), translated["tests"]) == (words, edited["tests"])
    opened = run("open", "pilot", "--url", "https://lab.example/").stdout
    assert f"https://lab.example{study['open_link']}\nCompletion code: 007" in opened
    assert result("links", "pilot", "--count", 2, "--group", "art") == result("links", "pilot")

    assert result("dry-run", "pilot", "--participants", 4, "--careless", 2)["participants"] == 6
    rater = result("status", "pilot", "--simulated")["participants"][-1]["rater"]
    assert result("exclude", "pilot", rater) == {"rater": rater, "excluded": True}
    row = run("status", "pilot", "--simulated").stdout.splitlines()[-1]
    assert row.split()[:4] == [rater, "non-art-simulated", "excluded", "36/36"]
    assert "--yes" in run("withdraw", "pilot", rater).exception.mend
    assert result("withdraw", "pilot", rater, "--yes") == {"withdrawn": rater, "answers": 36}
    assert result("list")[0]["simulated"] == 5
    assert result("delete", "pilot") == {"deleted": "pilot"}
