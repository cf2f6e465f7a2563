"""Tries the faster forms on the user's images, and keeps the first that agrees with float32."""

import logging
import time
from dataclasses import dataclass
from functools import cache
from typing import TYPE_CHECKING, Any, Self

import numpy as np

from texsense.errors import Unavailable
from texsense.vision.backbones.checks import Check, Verdict, judge
from texsense.vision.backbones.machine import Form, describe_hardware, faster_forms
from texsense.vision.backbones.runtime import Features, Pixels, Runtime
from texsense.vision.backbones.spec import BackboneSpec

if TYPE_CHECKING:
    from texsense.vision.backbones.network import PooledLayers

TUNING_IMAGES = 32
FEWEST_TUNING_IMAGES = 12
# On a slow machine a few images take long, but so does converting.
SMALLEST_TUNED_JOB = 160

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
    def of(cls, runtime: Runtime, samples: Pixels) -> Self:
        held_out = [index for index in range(len(samples)) if index % 4]
        warm_up = runtime.run(samples[::4])
        started = time.perf_counter()
        timed = runtime.run(samples[held_out])
        seconds = time.perf_counter() - started
        features = np.empty((len(samples), timed.shape[1]), np.float32)
        features[::4], features[held_out] = warm_up, timed
        return cls(samples, features, held_out, seconds / len(held_out))


def pays_off(reference: Trial, images: int, device: str, weights_bytes: int) -> bool:
    """Errs toward eager: a faster form usually saves over 80% of the time."""
    conversion_seconds = 4 + weights_bytes / 30e6 if device == "cpu" else 2
    eager_seconds = (images - len(reference.samples)) * reference.seconds_an_image
    return 0.6 * eager_seconds > conversion_seconds


def batch_size_of(form: Form) -> int:
    return {"openvino": 1, "torch": 8, "mps": 16, "cuda": 64}[form.engine]


def start_on_torch(form: Form, network: "PooledLayers", device: str, size: int) -> Runtime:
    from texsense.vision.backbones.cuda_runtime import CudaRuntime
    from texsense.vision.backbones.torch_runtime import TorchRuntime

    if form.engine == "cuda" and form.precision != "float32":
        return CudaRuntime(network, device, form.precision, batch_size_of(form), size)
    return TorchRuntime(network, device, form.precision, batch_size_of(form))


def choose(
    spec: BackboneSpec, network: "PooledLayers", device: str, reference: Trial
) -> tuple[Verdict, Runtime | None, Any | None]:
    """The verdict, with the runtime that passed and its OpenVINO graph if it has one."""

    @cache
    def converted() -> Any:
        from texsense.vision.backbones.conversion import convert

        return convert(network, spec.size)

    def start(form: Form) -> tuple[Runtime, Any | None]:
        if form.engine != "openvino":
            return start_on_torch(form, network, device, spec.size), None
        from texsense.vision.backbones.openvino_runtime import OpenVinoRuntime
        from texsense.vision.backbones.quantization import quantize

        graph = converted()
        if form.weight_bits:
            graph = quantize(graph, form, reference.samples[::4])
        return OpenVinoRuntime(graph, form.precision), graph

    checks: list[Check] = []

    def verdict(form: Form | None, lanes: int) -> Verdict:
        hardware, images = describe_hardware(device), len(reference.held_out)
        return Verdict(spec.name, list(spec.layers), hardware, images, checks, form, lanes)

    for form in faster_forms(device):
        try:
            runtime, graph = start(form)
            checks.append(_check(form, Trial.of(runtime, reference.samples), reference))
        except (MemoryError, Unavailable):
            raise  # These pass, so they must not become the verdict.
        except Exception as error:  # Any timm model may come here, and not all convert.
            logger.info("%s has no %s form", spec.name, form.name, exc_info=True)
            checks.append(Check(form.name, str(error).strip().partition("\n")[0] or repr(error)))
        else:
            if checks[-1].refusal is None:
                return verdict(form, runtime.parallel_batches), runtime, graph
    return verdict(None, 1), None, None


def _check(form: Form, trial: Trial, reference: Trial) -> Check:
    speedup = reference.seconds_an_image / trial.seconds_an_image
    return judge(form, trial.features[trial.held_out], reference.features[trial.held_out], speedup)
