import copy
import threading
from collections.abc import Iterator
from contextlib import contextmanager, nullcontext

import numpy as np
import torch

from texsense.errors import Unavailable
from texsense.vision.backbones.network import PooledLayers
from texsense.vision.backbones.runtime import Features, Pixels

_metal = threading.Lock()  # torch's Metal backend can't be entered by two threads.


class DeviceFull(Unavailable):
    pass


@contextmanager
def using_device(device: str) -> Iterator[None]:
    try:
        with _metal if device == "mps" else nullcontext():
            yield
    except RuntimeError as error:  # Metal has no error class of its own for this.
        if "out of memory" not in str(error) and "ALLOC_FAILED" not in str(error):
            raise
        raise DeviceFull(
            f"The device {device} has too little free memory for this model.",
            field="device",
            mend="Close other programs that use it, or choose the device cpu.",
        ) from error


class TorchRuntime:
    """Runs the network as it is, in smaller batches once the device has run out of memory."""

    def __init__(self, network: PooledLayers, device: str, precision: str, batch_size: int) -> None:
        self._device = device
        self._batch_size = batch_size
        if device.startswith("cuda"):
            # Otherwise float32 convolutions keep only 10 bits.
            torch.backends.cudnn.allow_tf32 = False
        with using_device(self._device):
            if precision != "float32":
                network = copy.deepcopy(network)
                network.backbone.to(getattr(torch, precision), memory_format=torch.channels_last)
            self._network = network.to(device)

    def run(self, batch: Pixels) -> Features:
        parts = []
        while len(batch):
            part = batch[: self._batch_size]
            try:
                with using_device(self._device), torch.inference_mode():
                    parts.append(self._forward(part))
            except DeviceFull:
                if len(part) == 1:
                    raise
                self._batch_size = len(part) // 2
            else:
                batch = batch[len(part) :]
        return np.concatenate(parts)

    def _forward(self, batch: Pixels) -> Features:
        return np.asarray(self._network(torch.tensor(batch, device=self._device)).cpu())
