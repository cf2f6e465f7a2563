"""Pooled features of pretrained backbones, on the fastest runtime that passes a check."""

import os
import sys

# Both libraries report usage unless told otherwise before their import. These two lines hold for
# this program alone. Without its telemetry package, OpenVINO falls back on a silent stub.
os.environ["HF_HUB_DISABLE_TELEMETRY"] = "1"
sys.modules["openvino_telemetry"] = None  # type: ignore[assignment]
