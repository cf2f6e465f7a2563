"""Schemathesis against our own OpenAPI description. It fails if any answer is a 5xx.

pip install -e ".[benchmarks]"
python -m benchmarks.api_fuzz [--database postgresql] [--examples 5] [--seed 1]

The server is its own: on loopback, with a small throwaway library, and offline.
"""

import argparse
import subprocess
import sys
import tempfile
from contextlib import ExitStack
from pathlib import Path

import numpy as np

from tests.postgres import running_postgres
from tests.support import finished_job, import_path, rate, running_server, write_images
from texsense.runtime.library import Library
from texsense.runtime.settings import Settings

TEXTURES = 12
ATTRIBUTES = ["contrast", "roughness"]


def fill(library, folder):
    names = [f"class{number % 2}/{number}.png" for number in range(TEXTURES)]
    import_path(library, write_images(folder / "textures", names))
    rng = np.random.default_rng(0)
    answers = [
        (group, f"{group}{rater}", texture, attribute, int(rng.integers(1, 10)))
        for group in ("art", "non-art")
        for rater in range(3)
        for texture in range(1, TEXTURES + 1)
        for attribute in ATTRIBUTES
    ]
    rate(library, answers)


def open_study(client):
    design = {"set_size": 4, "size": 32, "attributes": ATTRIBUTES, "examples_per_attribute": 0}
    study = client.post(
        "/studies", json={"name": "fuzz", "design": design | {"practice_trials": 0}}
    )
    assert study.is_success, study.text
    client.post(f"/studies/{study.json()['id']}/open").raise_for_status()
    return study.json()


def add_model_and_shortlist(client):
    order = {"name": "fuzz", "collection": "textures", "recipe": "glcm"}
    trained = finished_job(client, client.post("/models", json=order).raise_for_status().json())
    assert trained["status"] == "done", trained
    client.post("/shortlists", json={"name": "fuzz", "textures": [1]}).raise_for_status()


def fuzz(server, folder, options, known, *filters):
    """`known` fixes parameters, so that requests get past "there is no such thing"."""
    config = folder / "schemathesis.toml"
    config.write_text("[parameters]\n" + "".join(f'"{k}" = "{v}"\n' for k, v in known.items()))
    command = [options.program, "--config-file", config, "run", f"{server.url}/openapi.json"]
    command += ["--header", f"Authorization: Bearer {server.token}", "--seed", str(options.seed)]
    command += ["--checks", "not_a_server_error", "--phases", "examples,fuzzing", "--no-shrink"]
    command += ["--max-examples", str(options.examples), "--request-timeout", "120"]
    command += ["--suppress-health-check", "all", "--warnings", "off", "--max-redirects", "0"]
    return subprocess.run([*command, *filters], cwd=folder).returncode


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--database", choices=["sqlite", "postgresql"], default="sqlite")
    parser.add_argument("--examples", type=int, default=5, help="For each operation and pass.")
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--program", default=Path(sys.executable).with_name("schemathesis"))
    options = parser.parse_args()
    with ExitStack() as stack:
        folder = Path(stack.enter_context(tempfile.TemporaryDirectory()))
        url = None
        if options.database == "postgresql":
            url = f"{stack.enter_context(running_postgres())}/postgres"
        library = Library(Settings(data_dir=folder / "data", database_url=url))
        stack.callback(library.close)
        fill(library, folder)
        offline = {"HF_HUB_OFFLINE": "1", "HF_HOME": str(folder / "no-weights")}
        server = stack.enter_context(running_server(library, env=offline))
        study = open_study(server.client)
        known = {"path.id": study["id"], "path.key": study["open_link"].rpartition("/")[2]}
        add_model_and_shortlist(server.client)
        known |= {"query.group": "art", "path.name": "fuzz"}
        failures = fuzz(server, folder, options, known, "--exclude-method", "DELETE")
        failures += fuzz(server, folder, options, {})
    sys.exit(bool(failures))


if __name__ == "__main__":
    main()
