from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
import torch

from tests.vision.backbones.seeded import CONVNEXT, SIZE, VIT, images
from texsense.errors import Unavailable
from texsense.vision.backbones.checks import feature_errors
from texsense.vision.backbones.cuda_runtime import CudaRuntime
from texsense.vision.backbones.extractor import TUNING_IMAGES, Extractor
from texsense.vision.backbones.machine import Form
from texsense.vision.backbones.network import load_network
from texsense.vision.backbones.torch_runtime import TorchRuntime

PIXELS = images(11)

cuda = pytest.mark.skipif(not torch.cuda.is_available(), reason="needs a CUDA GPU")
mps = pytest.mark.skipif(not torch.backends.mps.is_available(), reason="needs an Apple GPU")


@pytest.fixture(params=[VIT, CONVNEXT])
def network(request, specs):
    return load_network(specs[request.param], specs[request.param].weights)


def limit_memory(network, most_images):
    sizes = []

    def allocate(module, inputs):
        sizes.append(len(inputs[0]))
        if sizes[-1] > most_images:
            raise torch.OutOfMemoryError("CUDA out of memory.")

    network.register_forward_pre_hook(allocate)
    return sizes


def test_batches_shrink_until_they_fit(network):
    expected = network(torch.tensor(PIXELS))
    sizes = limit_memory(network, 3)
    features = TorchRuntime(network, "cpu", "float32", 8).run(PIXELS)
    np.testing.assert_allclose(features, expected, atol=1e-4)
    assert sizes == [8, 4, 2, 2, 2, 2, 2, 1]


def test_no_room_for_one_image_is_said_plainly(network):
    limit_memory(network, 0)
    with pytest.raises(Unavailable, match="too little free memory"):
        TorchRuntime(network, "cpu", "float32", 8).run(PIXELS)


def test_half_precision_leaves_the_reference_alone(network):
    expected = network(torch.tensor(PIXELS)).numpy()
    features = TorchRuntime(network, "cpu", "float16", 8).run(PIXELS)
    assert 0 < feature_errors(features, expected).max() < 0.05
    np.testing.assert_array_equal(network(torch.tensor(PIXELS)), expected)


@cuda
def test_replayed_graphs_answer_for_their_own_batch(network):
    expected = network(torch.tensor(PIXELS)).numpy()
    runtime = CudaRuntime(network, "cuda:0", Form("cuda", "float16"), SIZE)
    rng = np.random.default_rng(0)
    batches = [rng.permutation(len(PIXELS))[: rng.integers(1, 12)] for _ in range(100)]
    with ThreadPoolExecutor(4) as pool:
        answers = list(pool.map(lambda rows: runtime.run(PIXELS[rows]), batches))
    assert feature_errors(np.concatenate(answers), expected[np.concatenate(batches)]).max() < 0.05
    assert runtime._idle.get().graphs


@pytest.mark.parametrize(
    "device", [pytest.param("cuda", marks=cuda), pytest.param("mps", marks=mps)]
)
def test_a_gpu_agrees_with_the_processor(device, specs, tmp_path, untimed):
    def new(device, **options):
        return Extractor(specs[VIT], device=device, cache_dir=tmp_path, **options)

    expected = new("cpu", exact=True).embed(PIXELS)
    np.testing.assert_allclose(new(device, exact=True).embed(PIXELS), expected, atol=1e-3)
    new(device).tune(images(TUNING_IMAGES, seed=1))
    stored = new("auto")
    assert stored.runtime == f"{device}-float16"
    assert feature_errors(stored.embed(PIXELS), expected).max() < 0.05
