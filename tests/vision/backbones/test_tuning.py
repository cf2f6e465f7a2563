import errno
import os
import shutil
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor, wait
from dataclasses import replace
from functools import partial
from pathlib import Path

import numpy as np
import pytest

from tests.vision.backbones.seeded import CONVNEXT, LAYERS, RESNET, VIT, images
from texsense.vision.backbones import checks, tuning
from texsense.vision.backbones.checks import feature_errors
from texsense.vision.backbones.doctor import describe_inference
from texsense.vision.backbones.extractor import TUNING_IMAGES, Extractor
from texsense.vision.backbones.machine import Form, Processor, faster_forms, processor_forms
from texsense.vision.backbones.openvino_runtime import OpenVinoRuntime
from texsense.vision.backbones.store import FormStore

SAMPLES, UNSEEN = images(TUNING_IMAGES), images(16, seed=1)
FORMS = [form for form in faster_forms("cpu") if form.weight_bits != 7]  # the clock picks that one
FLOAT_FORM = next(form for form in FORMS if not form.weight_bits)

pytestmark = pytest.mark.usefixtures("untimed")


@pytest.fixture
def new(specs, tmp_path, monkeypatch):
    """Converting takes time for each layer that runs, and one is enough for most tests."""
    monkeypatch.setattr(tuning, "faster_forms", lambda _: FORMS)
    return lambda name=VIT, layers=(1,), **options: Extractor(
        replace(specs[name], layers=layers), device="cpu", cache_dir=tmp_path, **options
    )


def tuned(extractor):
    extractor.tune(SAMPLES)
    return extractor


def refusals(cache_dir):
    (backbone,) = describe_inference(device="cpu", cache_dir=cache_dir)["backbones"]
    return [check["refusal"] for check in backbone["checks"]]


def fail(error):
    def call(*_):
        raise error

    return call


@pytest.mark.parametrize(
    ("name", "form"), [(VIT, FORMS[0]), (CONVNEXT, FORMS[0]), (RESNET, FLOAT_FORM)]
)
def test_a_tuned_form_agrees_with_float32_whatever_its_batch_mates(name, form, new):
    fast, exact = tuned(new(name, LAYERS[name])), new(name, LAYERS[name], exact=True)
    assert fast.runtime == form.name
    features = fast.embed(UNSEEN)
    assert feature_errors(features, exact.embed(UNSEEN)).mean() < 0.1
    with ThreadPoolExecutor(4) as pool:
        alone = list(pool.map(fast.embed, UNSEEN[:, None]))
    np.testing.assert_array_equal(np.concatenate(alone), features)


def test_conversion_is_paid_once_and_again_only_after_damage(new, tmp_path, monkeypatch):
    waiting = new()
    assert waiting.runtime == "torch-float32"
    exact = waiting.embed(UNSEEN)
    converted = tuned(new()).embed(UNSEEN)
    with monkeypatch.context() as patched:
        patched.setattr(tuning, "convert", fail(SystemExit("converted twice")))
        features = new().embed(UNSEEN)
        assert not np.array_equal(features, exact)
        # A graph in float32 may round its last bit otherwise once it has been saved.
        np.testing.assert_allclose(features, converted, atol=1e-6)
        np.testing.assert_array_equal(tuned(waiting).embed(UNSEEN), features)

    (weights,) = tmp_path.glob("runtimes/*/graph.bin")
    weights.write_bytes(bytes(weights.stat().st_size))
    damaged = new()
    np.testing.assert_array_equal(damaged.embed(UNSEEN), exact)
    np.testing.assert_array_equal(tuned(damaged).embed(UNSEEN), converted)


def test_answers_go_on_during_tuning(new):
    extractor = new(CONVNEXT)
    exact = extractor.embed(UNSEEN)
    with ThreadPoolExecutor(1) as pool:
        background = pool.submit(tuned, extractor)
        while not background.done():
            assert feature_errors(extractor.embed(UNSEEN), exact).mean() < 0.1
            wait([background], timeout=0.02)
    assert background.result().runtime == FORMS[0].name


def test_a_form_that_strays_gives_way_to_the_next(new, tmp_path, monkeypatch):
    monkeypatch.setattr(
        tuning, "faster_forms", lambda _: [Form("openvino", "float32", 2), FLOAT_FORM]
    )
    assert tuned(new()).runtime == FLOAT_FORM.name
    assert refusals(tmp_path) == ["its features are too far from float32", None]


def test_a_model_that_does_not_convert_stays_in_float32(new, tmp_path, monkeypatch):
    monkeypatch.setattr(tuning, "convert", fail(RuntimeError("unknown operation\nin detail")))
    assert tuned(new()).runtime == "torch-float32"
    assert refusals(tmp_path) == ["unknown operation"] * len(FORMS)


def test_a_full_disk_is_no_verdict(new, monkeypatch):
    extractor = new()
    with monkeypatch.context() as patched:
        patched.setattr(FormStore, "save", fail(OSError(errno.ENOSPC, "No space left")))
        assert tuned(extractor).runtime == "torch-float32"
    assert tuned(extractor).runtime == FORMS[0].name


def test_forced_float32_and_a_repeated_image_convert_nothing(new, tmp_path):
    assert tuned(new(exact=True)).runtime == "torch-float32"
    new().tune(SAMPLES[[0] * TUNING_IMAGES])
    assert describe_inference(device="cpu", cache_dir=tmp_path)["backbones"] == []


def test_one_scene_blank_images_and_a_lack_of_memory_give_no_verdict(new, tmp_path, monkeypatch):
    rng = np.random.default_rng(0)
    new().tune((SAMPLES[0] + rng.integers(-2, 3, SAMPLES.shape)).clip(0, 255).astype(np.uint8))
    new().tune(np.zeros_like(SAMPLES) + rng.integers(0, 255, (len(SAMPLES), 1, 1, 3), np.uint8))
    monkeypatch.setattr(tuning, "convert", fail(RuntimeError("can't allocate memory")))
    tuned(new())
    assert describe_inference(device="cpu", cache_dir=tmp_path)["backbones"] == []


def test_a_loaded_backbone_outlives_its_weights_file(specs, tmp_path):
    copy = Path(shutil.copy(specs[VIT].weights, tmp_path))
    extractor = Extractor(replace(specs[VIT], weights=copy), device="cpu", cache_dir=tmp_path)
    before = extractor.memory_bytes
    copy.unlink()
    assert extractor.memory_bytes == before


def test_an_image_that_overflows_is_redone_in_float32(new, monkeypatch):
    extractor = tuned(new())
    features = extractor.embed(UNSEEN[:3])
    features[1, 5] = np.inf
    monkeypatch.setattr(OpenVinoRuntime, "run", lambda *_: features.copy())
    redone = extractor.embed(UNSEEN[:3])
    np.testing.assert_array_equal(redone[[0, 2]], features[[0, 2]])
    np.testing.assert_array_equal(redone[1], new(exact=True).embed(UNSEEN[1:2])[0])


def test_the_check_measures_error_against_the_differences_between_images():
    rng = np.random.default_rng(0)
    reference = 1000 + rng.normal(size=(200, 500)) * rng.uniform(1, 3, 500)
    noise = rng.normal(size=reference.shape) * reference.std(axis=0)
    one_bad = reference.copy()
    one_bad[0] += 2 * noise[0]

    def judge(features, speedup=2):
        return checks.judge(FORMS[0], features, reference, speedup)

    assert judge(reference + 0.1 * noise).typical_error == pytest.approx(0.1, rel=0.1)
    assert judge(reference + 0.1 * noise).refusal is None
    assert "too far" in judge(reference + 0.2 * noise).refusal
    assert "too far" in judge(one_bad).refusal
    assert judge(reference * np.inf).refusal == "it overflows"
    assert judge(reference, speedup=0.9).refusal == "it is no faster"


@pytest.mark.parametrize(
    ("count", "seconds", "bits", "worth_it"),
    [(100, 0.16, 8, False), (400, 0.16, 8, True), (400, 0.16, 7, False), (400, 0.02, 8, False)],
)
def test_converting_must_cost_less_than_it_saves(count, seconds, bits, worth_it):
    reference = tuning.Trial(SAMPLES, None, [], seconds)
    assert tuning.pays_off(reference, count, Form("openvino", "float32", bits), 350e6) == worth_it


@pytest.mark.parametrize(("seconds", "winner"), [([9, 3, 2], "float32"), ([9, 2, 3], "int7")])
def test_without_vnni_integers_must_beat_floats(seconds, winner, new, monkeypatch):
    run, clock = tuning.Trial.of, iter(seconds)
    monkeypatch.setattr(
        tuning.Trial, "of", lambda *args, **_: replace(run(*args), seconds_an_image=next(clock))
    )
    forms = processor_forms(Processor(x86=True, vnni=False, bfloat16=False, float16=False))
    monkeypatch.setattr(tuning, "faster_forms", lambda _: forms)
    assert tuned(new()).runtime == new().runtime == f"openvino-{winner}"


def test_a_heavy_network_of_convolutions_is_not_converted(new, monkeypatch):
    monkeypatch.setattr(tuning, "faster_forms", lambda _: [Form("openvino", "bfloat16")])
    monkeypatch.setattr(tuning, "_WEIGHTS_SLOW_TO_CONVERT", 1)
    monkeypatch.setattr(tuning, "convert", fail(MemoryError()))
    resnet = partial(new, RESNET, LAYERS[RESNET])
    assert tuned(resnet()).runtime == resnet().runtime == "torch-bfloat16"
    exact = resnet(exact=True).embed(UNSEEN)
    assert feature_errors(resnet().embed(UNSEEN), exact).mean() < checks.TYPICAL_ERROR_LIMIT


WATCHED = """
import sys
from pathlib import Path

events = []

def forbid(event, arguments):
    if event in ("socket.connect", "socket.getaddrinfo", "socket.sendto", "os.fork"):
        events.append(event)
        raise PermissionError(event)

sys.addaudithook(forbid)

import numpy as np
from texsense.vision.backbones.extractor import Extractor
from texsense.vision.backbones.spec import BackboneSpec

name, weights, cache = sys.argv[1:]
spec = BackboneSpec(name, (1,), 64, Path(weights))
extractor = Extractor(spec, device="cpu", cache_dir=Path(cache))
samples = np.load(Path(cache, "samples.npy"))
extractor.tune(samples)
extractor.embed(samples)
from openvino.tools.ovc.telemetry_utils import tm
print(tm.__name__, "torch" in sys.modules, events)
"""


@pytest.mark.parametrize("converted", [False, True])
def test_nothing_is_sent_or_written_to_the_home_folder(converted, new, specs, tmp_path):
    if converted:
        tuned(new())
    np.save(tmp_path / "samples.npy", SAMPLES)
    home = tmp_path / "home"
    home.mkdir()
    # OpenVINO is quiet by itself where CI is set, so the environment starts out empty.
    env = {"HOME": str(home), "PATH": os.environ["PATH"], "OMP_NUM_THREADS": "1"}
    command = [sys.executable, "-c", WATCHED, VIT, specs[VIT].weights, tmp_path]
    output = subprocess.run(command, env=env, stdout=subprocess.PIPE, text=True, check=True).stdout
    needs_torch = not converted
    assert output == f"openvino.tools.ovc.telemetry_stub {needs_torch} []\n"
    assert refusals(tmp_path)
    assert list(home.iterdir()) == []
