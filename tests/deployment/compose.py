"""What a container of each service would run, read from the Compose file and the Dockerfile."""

import json
import re
import subprocess
from dataclasses import dataclass
from pathlib import Path

from tests.s3 import program

ROOT = Path(__file__).parents[2]
DOCKERFILE = (ROOT / "Dockerfile").read_text().replace("\\\n", " ")


@dataclass(frozen=True)
class Service:
    command: list[str]
    environment: dict[str, str]
    health_check: list[str]


def compose_config(folder, variables):
    """`variables` go into a .env. It needs no Docker engine, and is given none."""
    (folder / ".env").write_text("".join(f"{name}={value}\n" for name, value in variables.items()))
    command = [program("docker-compose"), "--file", ROOT / "docker-compose.yml"]
    command += ["--env-file", folder / ".env", "--profile", "gpu", "config", "--format", "json"]
    env = {"HOME": str(folder), "DOCKER_HOST": f"unix://{folder}/none"}
    return subprocess.run(command, env=env, capture_output=True, text=True)


def described_services(folder, variables):
    done = compose_config(folder, variables)
    assert (done.returncode, done.stderr) == (0, "")
    return json.loads(done.stdout)["services"]


def in_image(described):
    """A service of the Compose file, with what it takes over from the image."""
    [variables] = re.findall(r"^ENV (.*)", DOCKERFILE, re.MULTILINE)
    [command] = re.findall(r"^CMD (.*)", DOCKERFILE, re.MULTILINE)
    [check] = re.findall(r"^HEALTHCHECK .* CMD (.*)", DOCKERFILE, re.MULTILINE)
    environment = dict(pair.split("=") for pair in variables.split()) | described["environment"]
    return Service(
        described.get("command") or json.loads(command),
        {name: value for name, value in environment.items() if value and name != "PATH"},
        described["healthcheck"]["test"][1:] if "healthcheck" in described else json.loads(check),
    )
