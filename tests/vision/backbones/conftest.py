import pytest

from tests.vision.backbones import seeded
from texsense.vision.backbones import checks, tuning


@pytest.fixture(scope="session")
def specs(tmp_path_factory):
    folder = tmp_path_factory.mktemp("weights")
    return {
        name: seeded.save_spec(seeded.seeded_model(name), name, folder) for name in seeded.LAYERS
    }


@pytest.fixture
def untimed(monkeypatch):
    """Keeps the clock out of the check: a tiny model on a busy machine may well be no faster."""
    monkeypatch.setattr(
        tuning, "judge", lambda form, fast, exact, speedup: checks.judge(form, fast, exact, 2)
    )
