from tests.ratings.samples import add_images, wide
from tests.support import cli_json, run_cli
from texsense.runtime.library import Library
from texsense.runtime.settings import Settings


def test_import_export_and_undo(tmp_path):
    library = add_images(Library(Settings(data_dir=tmp_path / "library")), tmp_path)
    file = tmp_path / "pilot.csv"
    file.write_text(wide().replace("feature_density", "roughness"))
    printed = run_cli(library, "ratings", "import", file).stdout
    assert "Study pilot: 12 ratings added" in printed
    assert "roughness runs from Rough at 1 to Meticulous at 9" in printed

    refused = run_cli(library, "ratings", "import", file, "--reverse", "roughness", check=False)
    assert refused.returncode == 1
    assert "--replace" in refused.stderr
    flipped = cli_json(library, "ratings", "import", file, "--reverse", "roughness", "--replace")
    assert cli_json(library, "ratings", "export", tmp_path / "out.xlsx")["ratings"] == 12
    assert [entry["ratings"] for entry in cli_json(library, "ratings", "imports")] == [12, 12]
    undone = run_cli(library, "ratings", "undo", flipped["import_id"]).stdout
    assert undone == "Removed 12 ratings and restored 12.\n"


def test_attributes_and_groups(tmp_path):
    run_cli(tmp_path, "attributes", "add", "Visual warmth", "--low", "Cold", "--high", "Warm")
    last = run_cli(tmp_path, "attributes", "list").stdout.splitlines()[-1]
    assert last.split() == ["visual_warmth", "Cold", "Warm"]
    run_cli(tmp_path, "groups", "add", "Textile designers")
    keys = [group["key"] for group in cli_json(tmp_path, "groups", "list")]
    assert keys == ["all", "art", "non-art", "textile-designers"]
