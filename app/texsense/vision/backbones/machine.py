"""Which device to use, and which faster forms are worth trying on it."""

import ctypes
import os
import platform
import sys
from contextlib import suppress
from dataclasses import dataclass
from functools import cache
from importlib.metadata import version

import numpy as np
lazy import openvino
lazy import torch

from texsense.errors import BadInput


@dataclass(frozen=True)
class Form:
    """`weight_bits` quantizes the linear layers; all else computes in `precision`."""

    engine: str
    precision: str
    weight_bits: int | None = None

    @property
    def name(self) -> str:
        return f"{self.engine}-{f'int{self.weight_bits}' if self.weight_bits else self.precision}"

    @property
    def batch_size(self) -> int:
        return {"openvino": 1, "torch": 8, "mps": 16, "cuda": 64}[self.engine]

    @property
    def parallel_batches(self) -> int:
        if self.engine == "openvino":
            return usable_cores()
        return 2 if self.engine == "cuda" and self.precision != "float32" else 1


@dataclass(frozen=True)
class Processor:
    x86: bool
    vnni: bool
    bfloat16: bool
    float16: bool


def eager_form(device: str) -> Form:
    return Form("torch" if device == "cpu" else device.partition(":")[0], "float32")


def faster_forms(device: str) -> list[Form]:
    """Fastest first."""
    if device == "cpu":
        return processor_forms(_processor())
    if device == "mps":
        return [Form("mps", "float16")]
    # float16 is the finer of the two; bfloat16 serves a network whose values overflow it.
    return [Form("cuda", "float16"), Form("cuda", "bfloat16")]


def processor_forms(processor: Processor) -> list[Form]:
    if processor.x86:
        floats = ["bfloat16", "float32"] if processor.bfloat16 else ["float32"]
        # Without VNNI, pairs of products are summed in 16 bits, which 8-bit weights can overflow.
        quantized = [Form("openvino", floats[0], 8 if processor.vnni else 7)]
    else:
        floats = ["float16", "float32"] if processor.float16 else ["float32"]
        quantized = []
    return quantized + [Form("openvino", precision) for precision in floats]


def resolve_device(wanted: str) -> str:
    """Loads torch only where there may be a GPU."""
    if wanted == "cpu" or (wanted == "auto" and not _may_have_gpu()):
        return "cpu"
    present = [f"cuda:{index}" for index in range(_usable_gpus())]
    present += ["mps", "cpu"] if torch.backends.mps.is_available() else ["cpu"]
    if wanted == "auto":
        return present[0]
    device = "cuda:0" if wanted == "cuda" else wanted
    if device not in present:
        raise BadInput(
            f"This machine has no device {wanted} that torch can use.",
            field="device",
            mend=f"Choose auto or {' or '.join(present)}.",
        )
    return device


@cache
def describe_hardware(device: str) -> str:
    """All that a check depends on. A cache that moves to other hardware is checked anew."""
    if device.startswith("cuda"):
        return f"{torch.cuda.get_device_name(device)}, torch {version('torch')}"
    if device == "mps":
        return f"Apple GPU, macOS {platform.mac_ver()[0]}, torch {version('torch')}"
    core = openvino.Core()
    name = core.get_property("CPU", "FULL_DEVICE_NAME").strip()
    abilities = " ".join(core.get_property("CPU", "OPTIMIZATION_CAPABILITIES"))
    # A virtual machine's name for its processor says little, and OpenVINO doesn't list VNNI.
    simd = " ".join(np.show_config(mode="dicts")["SIMD Extensions"].get("found", []))
    return f"{name} ({simd} {abilities}), OpenVINO {version('openvino')}, torch {version('torch')}"


def usable_cores() -> int:
    return os.process_cpu_count() or 1


def _usable_gpus() -> int:
    """torch also counts cards whose driver is too old, or that it has no kernels for."""
    if not torch.cuda.is_available():
        return 0
    try:
        torch.ones(1, device="cuda").add_(1).item()
    except RuntimeError:
        return 0
    return torch.cuda.device_count()


def _may_have_gpu() -> bool:
    if sys.platform == "darwin":
        return platform.machine() == "arm64"
    for driver in ("libcuda.so.1", "libamdhip64.so", "nvcuda.dll"):
        with suppress(OSError):
            ctypes.CDLL(driver)
            return True
    return False


def _processor() -> Processor:
    flags = torch.cpu.get_capabilities()
    abilities = openvino.Core().get_property("CPU", "OPTIMIZATION_CAPABILITIES")
    return Processor(
        x86=flags["architecture"] == "x86_64",
        vnni=bool(flags.get("avx512_vnni") or flags.get("avx_vnni")),
        bfloat16="BF16" in abilities,
        float16="FP16" in abilities,
    )
