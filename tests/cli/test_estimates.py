import json

import pytest
from typer.testing import CliRunner

from tests.estimates.eyes import add_textures, rate_vividness
from tests.support import cli_json
from texsense.cli.main import app
from texsense.errors import BadInput, TexsenseError
from texsense.runtime.jobs.records import cancel_job, create_job
from texsense.runtime.library import Library
from texsense.runtime.settings import Settings
from texsense.workflows import estimating


@pytest.fixture
def run(tmp_path, monkeypatch):
    monkeypatch.setenv("TEXSENSE_DATA_DIR", str(tmp_path / "library"))
    library = Library(Settings())
    add_textures(library, tmp_path / "images", 30)
    rate_vividness(library, 20)
    return lambda *args: CliRunner().invoke(app, ["estimates", *args], catch_exceptions=False)


def test_commands_bring_the_estimates_up_to_date_with_no_server(run, tmp_path):
    corrected = cli_json(
        tmp_path / "library", "estimates", "correct", 1, "contrast=3", "roughness="
    )
    assert corrected == {"group": "corrections-by-me", "values": {"contrast": 3}}
    assert run("trust").stdout.splitlines()[-1].split()[:3] == ["vividness", "learned", "20"]
    assert " to " in run("image", str(tmp_path / "images/29.png")).stdout.splitlines()[-1]
    assert len(json.loads(run("suggest", "--count", "3", "--json").stdout)["items"]) == 3
    with pytest.raises(BadInput, match="not an attribute and a number"):
        run("correct", "1", "contrast")


def test_a_search_waits_for_no_refit_that_it_does_not_need_or_cause(run, monkeypatch):
    def search(*options):
        arguments = ["search", "contrast=5", *options]
        return CliRunner().invoke(app, arguments, catch_exceptions=False).stderr

    started = []
    monkeypatch.setattr("texsense.cli.jobs.run_to_end", lambda *args: started.append(args))
    library = Library(Settings())
    search("--source", "rated")
    with monkeypatch.context() as served:
        served.setattr(estimating, "worker_is_up", lambda _: True)
        assert "lag behind" in search()
    assert not started

    search()
    assert len(started) == 1
    cancel_job(library, create_job(library, estimating.refresh_request(library)).id)
    assert "lag behind" in search()
    assert len(started) == 1


def test_a_failed_refit_is_reported_and_stops_no_command(run, monkeypatch):
    def fail(*_args):
        raise TexsenseError("The disk is full.")

    monkeypatch.setattr("texsense.cli.jobs.run_to_end", fail)
    done = run("trust", "--json")
    assert "not up to date. The disk is full." in done.stderr
    assert json.loads(done.stdout)["refitting"]
