import shutil

import pytest

from tests.classifiers import tiny
from tests.estimates.eyes import add_textures, agreement, hits, rate_vividness, refresh, vividness
from tests.support import image_bytes, rate
from texsense.errors import Unavailable
from texsense.estimates import backbone
from texsense.estimates.dropped import estimate_image
from texsense.estimates.trust import describe_trust
from texsense.runtime.library import Library
from texsense.runtime.settings import Settings
from texsense.vision.backbones import extractor
from texsense.vision.backbones.spec import BackboneSpec, WeightsUnavailable


@pytest.fixture
def stocked(tmp_path):
    settings = Settings(data_dir=tmp_path / "library", estimate_features="backbone", float32=True)
    library = Library(settings)
    add_textures(library, tmp_path / "linked", 30, link=True)
    return library


@pytest.fixture
def use_weights(tmp_path, monkeypatch):
    def use(seed):
        weights = tiny.write_weights(tmp_path / f"{seed}.safetensors", seed)
        spec = BackboneSpec(tiny.BACKBONE, (1, 2, 3, 4), 32, weights)
        monkeypatch.setattr(backbone, "DINOV2", spec)

    return use


def test_the_backbone_serves_new_dropped_and_unreachable_images(stocked, use_weights, tmp_path):
    use_weights(0)
    rate_vividness(stocked, 22)
    (tmp_path / "linked/00.png").unlink()
    refresh(stocked)
    assert describe_trust(stocked, "all").features == "backbone"
    dropped = estimate_image(stocked, image_bytes(29), "all")
    assert dropped.values == pytest.approx(hits(stocked)[30].values, abs=1e-3)

    add_textures(stocked, tmp_path / "away", 10, first_seed=30, link=True)
    shutil.rmtree(tmp_path / "away")
    assert refresh(stocked)["refitted"] == []
    assert agreement(stocked, hits(stocked, collection=["away"])) > 0.8

    add_textures(stocked, tmp_path / "lost", 1, first_seed=40, link=True)
    for folder in (tmp_path / "lost", stocked.settings.data_dir / "files/renditions"):
        shutil.rmtree(folder)
    refresh(stocked)
    assert 1 <= hits(stocked)[41].values["vividness"] <= 9

    use_weights(1)
    with pytest.raises(Unavailable, match="backbone"):
        estimate_image(stocked, image_bytes(29), "all")
    add_textures(stocked, tmp_path / "more", 1, first_seed=41)
    assert refresh(stocked)["refitted"] == ["all", "art"]


def test_noise_costs_only_the_rated_images_features(stocked, use_weights, monkeypatch):
    use_weights(0)
    embedded = tiny.count_embedded(monkeypatch)
    rate(stocked, [("art", "r", id, "contrast", 1 + id * 7 % 9) for id in range(1, 13)])
    refresh(stocked)
    assert len(embedded) == 12


def test_few_ratings_seek_no_weights_and_more_make_do_without(stocked, monkeypatch):
    sought = []

    def offline(spec, _cache):
        sought.append(spec.name)
        raise WeightsUnavailable("There is no network.")

    monkeypatch.setattr(extractor, "find_weights", offline)
    rate_vividness(stocked, 9)
    refresh(stocked)
    assert sought == []

    answers = list(vividness(stocked).items())[9:22]
    rate(stocked, [("art", "r", id, "vividness", value) for id, value in answers])
    refresh(stocked)
    assert sought == ["vit_small_patch14_dinov2.lvd142m"]
    assert describe_trust(stocked, "all").features == "measures"
    assert agreement(stocked, hits(stocked)) > 0.8
