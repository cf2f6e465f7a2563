"""An installed copy must carry its pages, migrations and recipes."""

import shutil
import subprocess
import sys
from pathlib import Path

from tests.support import cli_json, running_server, wait_for

CHECKOUT = Path(__file__).parents[1]


def test_a_wheel_runs_the_demo_outside_the_checkout(tmp_path):
    target = tmp_path / "site"
    install = [sys.executable, "-m", "pip", "install", "--no-deps", "--no-build-isolation"]
    subprocess.run([*install, "--target", target, CHECKOUT], check=True, capture_output=True)
    # The marks show that these come from the installed copy, and not from the checkout.
    bundled = target / "texsense" / "bundled"
    (bundled / "static" / "mark.txt").write_text("installed")
    shutil.copy(bundled / "models" / "vit.toml", bundled / "models" / "mark.toml")
    env = {"PYTHONPATH": str(target)}

    recipes = {recipe["name"] for recipe in cli_json(tmp_path / "data", "recipes", env=env)}
    assert recipes >= {"beitv2", "convnext", "vit", "mark"}
    with running_server(tmp_path / "data", env=env, args=("demo", "--no-train")) as server:
        assert server.client.get("/static/mark.txt").text == "installed"
        assert "<title>" in server.client.get("/").text
        assert wait_for(lambda: server.client.get("/retrieve?contrast=8").json()["results"])
