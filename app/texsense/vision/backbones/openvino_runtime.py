from concurrent.futures import ThreadPoolExecutor
from queue import SimpleQueue
from typing import Any

import numpy as np
import openvino

from texsense.vision.backbones.runtime import Features, Pixels

_PRECISIONS = {"float32": "f32", "bfloat16": "bf16", "float16": "f16"}

# OpenVINO's bindings build their table of NumPy types on first use, and deadlock with the GIL if
# two threads get there together. Here only one can.
_ = openvino.Tensor(np.zeros(1, np.float32)).data


class OpenVinoRuntime:
    """Runs images one by one, side by side on the cores.

    That is as fast as batching them, and no image can affect another's features.
    """

    def __init__(self, graph: Any, precision: str) -> None:
        compiled = openvino.Core().compile_model(
            graph,
            "CPU",
            {
                "INFERENCE_PRECISION_HINT": _PRECISIONS[precision],
                "PERFORMANCE_HINT": "THROUGHPUT",
                "ENABLE_CPU_PINNING": False,  # The cores are shared with decoding and searches.
            },
        )
        lanes = int(compiled.get_property("OPTIMAL_NUMBER_OF_INFER_REQUESTS"))
        self._idle: SimpleQueue[Any] = SimpleQueue()
        for _ in range(lanes):
            self._idle.put(compiled.create_infer_request())
        self._lanes = ThreadPoolExecutor(lanes, "openvino")

    def run(self, batch: Pixels) -> Features:
        return np.concatenate(list(self._lanes.map(self._run_one, batch)))

    def _run_one(self, image: Pixels) -> Features:
        request = self._idle.get()
        try:
            return np.asarray(request.infer(image[None])[0])
        finally:
            self._idle.put(request)
