import json

import pandas as pd
import pytest

from tests.support import (
    cli_json,
    image_bytes,
    import_path,
    rate,
    run_cli,
    running_server,
    write_images,
)
from texsense.features.tables import features
from texsense.runtime.jobs.records import cancel_job, create_job
from texsense.workflows.estimating import refit_request


def test_from_import_to_delete(library, tmp_path):
    folder = write_images(tmp_path / "mine", ["[red]wood/a.png", "b.png"])
    (folder / "notes.txt").write_text("hello")
    done = run_cli(library, "import", folder)
    assert "Skipped notes.txt: " in done.stdout
    assert "mine: 2 added" in done.stdout

    first = cli_json(library, "textures", "list", "--label", "[red]wood")[0]["id"]
    rate(library, [("art", "r1", first, "roughness", 1)])
    table = run_cli(library, "search", "roughness=rough", "--group", "art")
    assert table.stdout.splitlines()[1].split()[2:] == ["[red]wood/a.png", "0.000", "rated", "1.0"]
    assert "estimated" in table.stdout.splitlines()[2]
    assert "1 is Rough, 9 is Meticulous" in table.stderr

    saved = cli_json(library, "textures", "download", first, first, "--to", tmp_path / "out")
    assert saved == [str(tmp_path / "out" / name) for name in ("a.png", "a (2).png")]
    assert (tmp_path / "out/a.png").read_bytes() == image_bytes(0)

    refused = run_cli(library, "textures", "delete", first, check=False)
    assert refused.returncode == 1
    assert "--yes" in refused.stderr
    assert cli_json(library, "textures", "delete", first, "--yes") == {"deleted": 1}


@pytest.mark.parametrize(
    ("args", "env", "field"),
    [
        (["search", "contrst=8"], {}, "contrst"),
        (["search", "contrst"], {}, "words"),
        (["import", "no-such-folder"], {}, "path"),
        (["search"], {"TEXSENSE_DEVICE": "abacus"}, "TEXSENSE_DEVICE"),
        (["search"], {"TEXSENSE_DATABASE_URL": "mysql://db"}, "TEXSENSE_DATABASE_URL"),
    ],
)
def test_errors_are_one_line_and_json(tmp_path, args, env, field):
    done = run_cli(tmp_path, *args, "--json", env=env, check=False)
    assert done.returncode == 1
    assert len(done.stderr.splitlines()) == 1
    assert json.loads(done.stdout)["error"]["field"] == field


@pytest.mark.parametrize("args", [["--help"], ["search", "contrast=8"]])
def test_quick_commands_load_nothing_heavy(tmp_path, args):
    log = run_cli(tmp_path, *args, env={"PYTHONPROFILEIMPORTTIME": "1"}).stderr
    loaded = {line.rpartition("|")[2].strip() for line in log.splitlines()}
    assert "typer" in loaded
    assert not loaded & {"torch", "pandas", "scipy", "sklearn", "fastapi", "dbos", "fsspec"}


# The same file goes into SQLite in test_published_data.py.
@pytest.mark.parametrize("new_settings", ["postgresql"], indirect=True)
def test_real_ratings_rank_exactly_in_a_server_that_was_already_up(library, real_data):
    file = real_data / "ratings/objects-by-rater.csv"
    table = pd.read_csv(file).query("group == 'gray'")
    means = table.groupby("image")[["glossiness", "softness"]].mean()
    expected = (((means - [5, 2]) / (means.max() - means.min())) ** 2).sum(axis=1) ** 0.5
    with running_server(library) as server:
        run_cli(library, "import", real_data / "objects")
        assert server.client.get("/retrieve").json()["total"] == 300
        run_cli(library, "ratings", "import", file, "--create")
        answer = server.client.get("/retrieve?group=gray&glossiness=5&softness=2&k=300").json()
    hits = answer["results"]
    assert {hit["name"]: hit["distance"] for hit in hits} == pytest.approx(expected.to_dict())
    assert hits == sorted(hits, key=lambda hit: (hit["distance"], hit["id"]))
    command = ["search", "glossiness=5", "softness=2", "--group", "gray", "-k", 300]
    assert cli_json(library, *command) == answer


def test_a_search_runs_an_overdue_refit_unless_the_user_cancelled_the_last(library, tmp_path):
    import_path(library, write_images(tmp_path / "mine", ["a.png"]))

    def search_without_measures():
        with library.database.write() as connection:
            connection.execute(features.delete())
        return run_cli(library, "search", "contrast=5", "--json")

    assert json.loads(search_without_measures().stdout)["total"] == 1
    cancel_job(library, create_job(library, refit_request(library, None)).id)
    assert "lag behind" in search_without_measures().stderr
