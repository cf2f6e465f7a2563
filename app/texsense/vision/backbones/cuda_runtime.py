"""Half precision on CUDA. Two lanes take turns, so one's transfers overlap the other's work."""

import logging
import threading
from collections import Counter
from queue import SimpleQueue

import numpy as np
import torch
from torch import Tensor

from texsense.vision.backbones.machine import Form
from texsense.vision.backbones.network import PooledLayers
from texsense.vision.backbones.runtime import Features, Pixels
from texsense.vision.backbones.torch_runtime import TorchRuntime, using_device

# The first runs of a size warm the kernels up for capture, and spare a small job its cost.
_RUNS_BEFORE_CAPTURE = 3

_one_capture = threading.Lock()

logger = logging.getLogger(__name__)


class CudaRuntime(TorchRuntime):
    def __init__(self, network: PooledLayers, device: str, form: Form, size: int) -> None:
        super().__init__(network, device, form.precision, form.batch_size)
        shape = (_padded(form.batch_size), size, size, 3)
        self._idle: SimpleQueue[_Lane] = SimpleQueue()
        with using_device(device):
            for _ in range(form.parallel_batches):
                self._idle.put(_Lane(self._network, device, shape))

    def _forward(self, batch: Pixels) -> Features:
        lane = self._idle.get()
        try:
            return lane.forward(batch)
        except torch.OutOfMemoryError:
            lane.graphs.clear()
            raise
        finally:
            self._idle.put(lane)


class _Lane:
    """A stream with its own pinned buffer, and a CUDA graph for each batch size in common use."""

    def __init__(self, network: PooledLayers, device: str, shape: tuple[int, ...]) -> None:
        self._network = network
        self._pinned = torch.zeros(shape, dtype=torch.uint8, pin_memory=True)
        self._input = torch.zeros(shape, dtype=torch.uint8, device=device)
        self._stream = torch.cuda.Stream(device)  # type: ignore[no-untyped-call]
        self._stream.wait_stream(torch.cuda.current_stream(device))  # for the weights' transfer
        self._runs: Counter[int] = Counter()
        self.graphs: dict[int, tuple[torch.cuda.CUDAGraph, Tensor]] = {}

    def forward(self, batch: Pixels) -> Features:
        count, rows = len(batch), _padded(len(batch))
        self._pinned.numpy()[:count] = batch
        with torch.cuda.device(self._stream.device), torch.cuda.stream(self._stream):
            self._input[:count].copy_(self._pinned[:count], non_blocking=True)
            if rows in self.graphs:
                graph, output = self.graphs[rows]
                graph.replay()
                return np.asarray(output[:count].cpu())
            features = np.asarray(self._network(self._input[:rows])[:count].cpu())
            self._runs[rows] += 1
            # Right after a plain run, which gave this thread the handles that a capture can't make.
            if self._runs[rows] == _RUNS_BEFORE_CAPTURE:
                try:
                    self._capture(rows)
                except RuntimeError as error:
                    logger.warning("Batches of %d run without a CUDA graph: %s", rows, error)
            return features

    def _capture(self, rows: int) -> None:
        # A lane's graphs never run at once, and each result is read at once: they can share memory.
        pool = next((graph.pool() for graph, _ in self.graphs.values()), None)
        graph = torch.cuda.CUDAGraph()
        with (
            _one_capture,
            torch.cuda.graph(graph, pool, self._stream, capture_error_mode="thread_local"),
        ):
            output = self._network(self._input[:rows])
        self.graphs[rows] = graph, output


def _padded(count: int) -> int:
    """The next power of two, which keeps the graphs few."""
    return 1 << (count - 1).bit_length()
