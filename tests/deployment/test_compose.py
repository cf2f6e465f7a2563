import re

import pytest

from tests.deployment.compose import DOCKERFILE, compose_config, described_services
from texsense.runtime.settings import Settings

SECRETS = {"POSTGRES_PASSWORD": "a-password", "TEXSENSE_TOKEN": "a-token"}


@pytest.fixture(scope="module")
def services(tmp_path_factory):
    return described_services(tmp_path_factory.mktemp("compose"), SECRETS)


@pytest.mark.parametrize("absent", SECRETS)
def test_no_secret_has_a_default(tmp_path, absent):
    done = compose_config(tmp_path, {name: SECRETS[name] for name in SECRETS.keys() - {absent}})
    assert done.returncode != 0
    assert f"Set {absent} in .env" in done.stderr


def test_only_the_api_is_published_and_only_on_loopback(services):
    ports = [
        (name, port["host_ip"]) for name in services for port in services[name].get("ports", ())
    ]
    assert ports == [("api", "127.0.0.1")]


def test_texsense_runs_without_privileges(services):
    assert re.findall(r"^USER (.*)", DOCKERFILE, re.MULTILINE) == ["10001"]
    for name in ("api", "worker", "gpu-worker"):
        assert services[name]["cap_drop"] == ["ALL"]
        assert not {"user", "privileged", "container_name"} & services[name].keys()


def test_only_the_gpu_profile_needs_a_gpu(services):
    assert [name for name in services if "nvidia" in str(services[name])] == ["gpu-worker"]
    assert services["gpu-worker"]["profiles"] == ["gpu"]


def test_every_setting_can_come_from_the_env_file(services):
    fixed = {"data_dir", "device"}
    settings = {f"TEXSENSE_{name.upper()}" for name in Settings.model_fields.keys() - fixed}
    assert settings <= services["api"]["environment"].keys()
    assert "TEXSENSE_TOKEN" not in services["worker"]["environment"]
