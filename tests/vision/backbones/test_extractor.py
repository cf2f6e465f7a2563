import shutil
from collections import Counter
from dataclasses import replace

import numpy as np
import pytest

from tests.vision.backbones.seeded import SIZE, VIT, images, png, save_spec, seeded_model
from texsense.errors import BadInput
from texsense.vision.backbones import extractor as module
from texsense.vision.backbones.extractor import Extractor
from texsense.vision.decoding import UnreadableImage


@pytest.fixture
def extractor(specs, tmp_path):
    return Extractor(specs[VIT], device="cpu", cache_dir=tmp_path)


def test_the_whole_image_is_resized_with_no_crop(extractor):
    wide = np.zeros((100, 400, 3), np.uint8)
    wide[:, :50, 0] = wide[:, -50:, 2] = 255
    pixels = extractor.prepare(png(wide))
    assert pixels.shape == (SIZE, SIZE, 3)
    assert pixels[0, [2, 32, -3]].tolist() == [[255, 0, 0], [0, 0, 0], [0, 0, 255]]


def test_the_cache_key_follows_all_that_changes_features(specs, tmp_path):
    def key(spec, **options):
        return Extractor(spec, cache_dir=tmp_path, **options).cache_key

    spec = specs[VIT]
    moved = replace(spec, weights=shutil.copy(spec.weights, tmp_path / "moved.safetensors"))
    assert key(spec) == key(moved) == key(spec, device="cuda")
    others = [replace(spec, layers=(2, 4)), replace(spec, size=96)]
    others.append(save_spec(seeded_model(VIT, seed=1), VIT, tmp_path))
    assert len({key(spec), key(spec, exact=True), *map(key, others)}) == 5


@pytest.mark.parametrize(
    ("count", "distinct", "worth_it", "converts"),
    [
        (21, 21, True, False),
        (170, 170, False, False),
        (170, 2, True, False),
        (170, 170, True, True),
    ],
)
def test_a_job_keeps_its_order_and_bad_files_fail_alone(
    count, distinct, worth_it, converts, extractor, tmp_path, monkeypatch, untimed
):
    monkeypatch.setattr(module, "pays_off", lambda *_: worth_it)
    pixels = images(distinct)[np.arange(count) % distinct]
    expected = extractor.embed(pixels)
    reads, progress = Counter(), []

    def read(index):
        reads[index] += 1
        if index == 7:
            return (tmp_path / "gone.png").read_bytes()
        return b"text" if index in (0, 8, 9) else png(pixels[index])

    sources = [lambda index=index: read(index) for index in range(count)]
    results = list(extractor.embed_all(sources, lambda *step: progress.append(step)))

    bad = [index for index, result in enumerate(results) if isinstance(result, UnreadableImage)]
    assert bad == [0, 7, 8, 9]
    for index in set(range(count)) - set(bad):
        nearest = np.linalg.norm(expected - results[index], axis=1).argmin()
        assert nearest % distinct == index % distinct
    assert reads == Counter(range(count))
    assert progress == [(done, count) for done in range(1, count + 1)]
    assert extractor.runtime.startswith("openvino") == converts


def test_a_long_job_is_read_only_as_far_as_it_is_used(specs, tmp_path):
    extractor = Extractor(specs[VIT], device="cpu", exact=True, cache_dir=tmp_path)
    content, reads = png(images(1)[0]), []
    results = extractor.embed_all([lambda: reads.append(1) or content] * 10_000)
    next(results)
    results.close()
    assert len(reads) <= 40


def test_an_empty_job_needs_no_weights(specs, tmp_path):
    spec = replace(specs[VIT], weights=tmp_path / "absent")
    assert list(Extractor(spec, cache_dir=tmp_path).embed_all([])) == []


def test_an_absent_device_is_named(specs, tmp_path):
    with pytest.raises(BadInput, match="no device cuda:99"):
        Extractor(specs[VIT], device="cuda:99", cache_dir=tmp_path).embed(images(1))
