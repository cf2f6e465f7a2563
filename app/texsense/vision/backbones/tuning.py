"""Tries the faster forms on the user's images, and keeps the first that agrees with float32."""

import logging
import time
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cache
from typing import Any, NamedTuple, Self

import numpy as np

from texsense.errors import Unavailable
from texsense.vision.backbones.checks import Check, Verdict, judge
from texsense.vision.backbones.machine import Form, describe_hardware, faster_forms
from texsense.vision.backbones.runtime import Features, Pixels, Runtime
from texsense.vision.backbones.spec import BackboneSpec
lazy from texsense.vision.backbones.conversion import convert
lazy from texsense.vision.backbones.cuda_runtime import CudaRuntime
lazy from texsense.vision.backbones.network import PooledLayers
lazy from texsense.vision.backbones.openvino_runtime import OpenVinoRuntime
lazy from texsense.vision.backbones.quantization import quantize
lazy from texsense.vision.backbones.torch_runtime import TorchRuntime

TUNING_IMAGES = 32
FEWEST_TUNING_IMAGES = 12
_LEAST_SPREAD = 3  # in grey levels
# On a slow machine a few images take long, but so does converting.
SMALLEST_TUNED_JOB = 160
_WEIGHTS_SLOW_TO_CONVERT = 10**8

logger = logging.getLogger(__name__)


@dataclass(frozen=True)
class Trial:
    """A runtime's answers for the samples.

    Every fourth one warms the runtime up and may shape a form. The rest are timed, and judge it.
    """

    samples: Pixels
    features: Features
    held_out: list[int]
    seconds_an_image: float

    @classmethod
    def of(cls, runtime: Runtime, samples: Pixels, rounds: int = 1) -> Self:
        held_out = [index for index in range(len(samples)) if index % 4]
        warm_up = runtime.run(samples[::4])
        for _ in range(rounds):
            started = time.perf_counter()
            timed = runtime.run(samples[held_out])
            seconds = time.perf_counter() - started
        features = np.empty((len(samples), timed.shape[1]), np.float32)
        features[::4], features[held_out] = warm_up, timed
        return cls(samples, features, held_out, seconds / len(held_out))


def can_judge(samples: Sequence[Pixels]) -> bool:
    """A verdict lasts, so it mustn't rest on blank images, or on one scene shot again and again."""
    if len(samples) < FEWEST_TUNING_IMAGES:
        return False
    sparse = np.stack([image[::4, ::4] for image in samples])
    between, within = sparse.std(axis=0).mean(), np.median(sparse.std(axis=(1, 2)))
    return bool(min(between, within) >= _LEAST_SPREAD)


def pays_off(reference: Trial, images: int, form: Form, weights_bytes: int) -> bool:
    """Errs toward eager: int8 saves about 85% of the time where the processor has VNNI."""
    on_cpu = form.engine == "openvino"
    conversion_seconds = 4 + weights_bytes / 30e6 if on_cpu else 3
    share_saved = 0.6 if form.weight_bits == 8 or form.engine == "cuda" else 0.15
    eager_seconds = (images - len(reference.samples)) * reference.seconds_an_image
    return share_saved * eager_seconds > conversion_seconds


def start_on_torch(form: Form, network: PooledLayers, device: str, size: int) -> Runtime:
    if form.engine == "cuda" and form.precision != "float32":
        return CudaRuntime(network, device, form, size)
    return TorchRuntime(network, device, form.precision, form.batch_size)


class Choice(NamedTuple):
    verdict: Verdict
    runtime: Runtime | None = None
    graph: Any | None = None


def _forms_for(network: PooledLayers, device: str) -> list[Form]:
    """VGG has no layer to quantize, is slow to convert, and in bfloat16 runs as fast on torch."""
    forms = faster_forms(device)
    # A linear layer's weights are the only ones with two axes.
    weights = list(network.parameters())
    heavy = sum(each.numel() for each in weights) >= _WEIGHTS_SLOW_TO_CONVERT
    if heavy and Form("openvino", "bfloat16") in forms and all(each.ndim != 2 for each in weights):
        return [Form("torch", "bfloat16"), *forms]
    return forms


def choose(spec: BackboneSpec, network: PooledLayers, device: str, reference: Trial) -> Choice:
    @cache
    def converted() -> Any:
        return convert(network, spec.size)

    def start(form: Form) -> tuple[Runtime, Any | None]:
        if form.engine != "openvino":
            return start_on_torch(form, network, device, spec.size), None
        graph = converted()
        if form.weight_bits:
            graph = quantize(graph, form, reference.samples[::4])
        return OpenVinoRuntime(graph, form.precision), graph

    checks: list[Check] = []
    hardware, images = describe_hardware(device), len(reference.held_out)
    eager = Verdict(spec.name, list(spec.layers), hardware, images, checks, None)
    best, best_speedup = Choice(eager), 0.0
    for form in _forms_for(network, device):
        try:
            runtime, graph = start(form)
            # Enough for each GPU lane to capture its graph. The last round counts.
            trial = Trial.of(runtime, reference.samples, rounds=1 if device == "cpu" else 10)
        except MemoryError, Unavailable:
            raise  # These pass, so they must not become the verdict.
        except Exception as error:  # Any timm model may come here, and not all convert.
            if "allocate" in str(error):  # how torch and OpenVINO report a lack of memory
                raise MemoryError(str(error)) from error
            logger.info("%s has no %s form", spec.name, form.name, exc_info=True)
            checks.append(Check(form.name, str(error).strip().partition("\n")[0] or repr(error)))
            continue
        speedup, rows = reference.seconds_an_image / trial.seconds_an_image, trial.held_out
        checks.append(judge(form, trial.features[rows], reference.features[rows], speedup))
        if checks[-1].refusal:
            continue
        if speedup > best_speedup:
            best, best_speedup = Choice(replace(eager, form=form), runtime, graph), speedup
        if form.weight_bits != 7:  # Without VNNI integers gain little, and must beat the next form.
            break
    return best
