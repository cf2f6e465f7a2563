from dataclasses import asdict
from pathlib import Path
from typing import Any

from texsense.vision.backbones.checks import Verdict
from texsense.vision.backbones.machine import (
    describe_hardware,
    eager_form,
    faster_forms,
    resolve_device,
)
from texsense.vision.backbones.store import stored_verdicts


def describe_inference(
    *, device: str = "auto", exact: bool = False, cache_dir: Path
) -> dict[str, Any]:
    """This machine's runtimes in the order they are tried, and what each backbone's check found."""
    device = resolve_device(device)
    hardware = describe_hardware(device)
    eager = eager_form(device)

    def describe(verdict: Verdict) -> dict[str, Any]:
        return {
            "name": verdict.backbone,
            "layers": verdict.layers,
            "runtime": (eager if exact else verdict.form or eager).name,
            "images": verdict.images,
            "checks": [asdict(check) for check in verdict.checks],
        }

    return {
        "device": device,
        "hardware": hardware,
        "runtimes": [form.name for form in ([] if exact else faster_forms(device))] + [eager.name],
        "backbones": [
            describe(verdict)
            for verdict in stored_verdicts(cache_dir)
            if verdict.hardware == hardware
        ],
    }
