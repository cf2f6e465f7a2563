"""Trains every layer of a backbone, through a new classification layer."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial
from pathlib import Path

import numpy as np
import safetensors.torch
import torch
from numpy.typing import NDArray
from torch.nn import functional

from texsense.errors import BadInput
from texsense.vision.backbones.machine import resolve_device
from texsense.vision.backbones.network import Normalization, load_backbone, require_fit
from texsense.vision.backbones.pipeline import load_all, square_pixels
from texsense.vision.backbones.spec import BackboneSpec
from texsense.vision.backbones.torch_runtime import using_device


@dataclass(frozen=True)
class Schedule:
    epochs: int
    learning_rate: float
    decay_every: int
    batch_size: int


def fine_tune(
    spec: BackboneSpec,
    weights: Path,
    images: Sequence[Callable[[], bytes]],
    targets: NDArray[np.intp],
    schedule: Schedule,
    *,
    seed: int,
    device: str,
    on_progress: Callable[[int, int], None],
) -> bytes:
    """The last epoch's checkpoint. Images are read anew for each batch, so any number fit."""
    device = resolve_device(device)
    backbone, missing = load_backbone(spec, weights)
    normalize = Normalization(backbone.pretrained_cfg)
    require_fit(torch.nn.Sequential(normalize, backbone).eval(), missing, weights, spec)

    def read(index: int) -> NDArray[np.uint8]:
        return square_pixels(images[index](), spec.size)

    # The remainder is shared out, since batch normalization can't learn from a lone image.
    batches = max(1, len(images) // schedule.batch_size)
    rng = np.random.default_rng(seed)
    with torch.random.fork_rng(devices=[]):
        torch.manual_seed(seed)
        # Kept in the checkpoint: timm tells its own key names from the authors' by the head's.
        backbone.reset_classifier(int(targets.max()) + 1)
        with using_device(device):
            network = torch.nn.Sequential(normalize, backbone).to(device).train()
        optimizer = torch.optim.SGD(network.parameters(), schedule.learning_rate, momentum=0.9)
        decay = torch.optim.lr_scheduler.StepLR(optimizer, schedule.decay_every, gamma=0.1)
        for epoch in range(schedule.epochs):
            for step, batch in enumerate(np.array_split(rng.permutation(len(images)), batches), 1):
                pixels = np.stack(load_all([partial(read, index) for index in batch]))
                with using_device(device):
                    scores = network(torch.tensor(pixels, device=device))
                    wanted = torch.tensor(targets[batch], device=device)
                    loss = functional.cross_entropy(scores, wanted)
                    _require_finite(loss)
                    optimizer.zero_grad()
                    loss.backward()  # type: ignore[no-untyped-call]
                    optimizer.step()
                on_progress(epoch * batches + step, schedule.epochs * batches)
            decay.step()
    state = backbone.state_dict()
    return safetensors.torch.save({key: value.cpu().contiguous() for key, value in state.items()})


def _require_finite(loss: torch.Tensor) -> None:
    if not loss.isfinite():
        raise BadInput(
            "Fine-tuning diverged.",
            field="learning_rate",
            mend="Lower learning_rate in the recipe's fine_tuning table.",
        )
