"""The backbones that the inference benchmarks measure, and timm used as its manual shows."""

import argparse
import os
import tempfile
from dataclasses import replace
from pathlib import Path

import numpy as np
from PIL import Image

from texsense.vision.backbones.machine import usable_cores
from texsense.vision.backbones.spec import BackboneSpec

SPECS = {
    "beitv2": BackboneSpec("beitv2_base_patch16_224.in1k_ft_in22k_in1k", (2, 5, 8, 11)),
    "vit": BackboneSpec("vit_base_patch16_224.augreg2_in21k_ft_in1k", (2, 5, 8, 11)),
    "convnext": BackboneSpec("convnext_base.fb_in22k_ft_in1k", (1, 2, 3, 4)),
    "dinov2": BackboneSpec("vit_small_patch14_dinov2.lvd142m", (2, 5, 8, 11)),
}


def argument_parser(description, backbones, choices=SPECS):
    parser = argparse.ArgumentParser(description=description)
    parser.add_argument("--backbones", nargs="+", choices=choices, default=backbones)
    parser.add_argument("--device", default="auto")
    parser.add_argument(
        "--cache", type=Path, default=Path(tempfile.gettempdir(), "texsense-inference")
    )
    return parser


def data_files(name):
    if "TEXSENSE_TEST_DATA" not in os.environ:
        raise SystemExit(f"Set TEXSENSE_TEST_DATA to the folder that holds {name}.")
    return sorted(Path(os.environ["TEXSENSE_TEST_DATA"], name).rglob("*.jpg"))


def timed_spec(name, cache):
    """BEiTv2 gets seeded weights, since speed doesn't depend on their values."""
    if name != "beitv2":
        return SPECS[name]
    file = cache / "beitv2-seeded.safetensors"
    if not file.exists():
        import safetensors.torch
        import timm
        import torch

        torch.manual_seed(0)
        model = timm.create_model(SPECS[name].name, init_values=0.1)
        for key, tensor in model.state_dict().items():
            if "bias" in key:  # Zeros, as timm starts them, would be optimized away.
                tensor.normal_(std=0.02)
        cache.mkdir(parents=True, exist_ok=True)
        safetensors.torch.save_file(model.state_dict(), file)
    return replace(SPECS[name], weights=file)


class PlainTimm:
    """The paper's pipeline: decode, resize, normalize, run every block, pool."""

    def __init__(self, spec, weights, device):
        import timm

        source = {"file": str(weights), "custom_load": False}
        size = {"img_size": spec.size} if "dinov2" in spec.name else {}
        model = timm.create_model(spec.name, pretrained=True, pretrained_cfg_overlay=source, **size)
        self.model, self.spec, self.device = model.eval().to(device), spec, device

    def features(self, files, autocast=False):
        import torch

        kind = self.device.partition(":")[0]
        half = torch.bfloat16 if kind == "cpu" else torch.float16
        # A GPU would idle behind one decoder. On a CPU, decoders only take cores from the network.
        loading = {"batch_size": 64, "num_workers": usable_cores(), "pin_memory": True}
        batches = torch.utils.data.DataLoader(
            files, collate_fn=self._read_batch, **({"batch_size": 8} if kind == "cpu" else loading)
        )
        indices = [layer - 1 for layer in self.spec.layers]
        rows = []
        # Not inference_mode, under which autocast would cast the weights anew for each batch.
        with torch.no_grad(), torch.autocast(kind, half, enabled=autocast):
            for images in batches:
                batch = images.to(self.device, non_blocking=True).permute(0, 3, 1, 2)
                _, maps = self.model.forward_intermediates(batch, indices=indices)
                rows.append(torch.cat([layer.float().mean((2, 3)) for layer in maps], 1))
        return torch.cat(rows).cpu().numpy()

    def _read_batch(self, files):
        import torch

        return torch.from_numpy(np.stack([self._read(file) for file in files]))

    def _read(self, file):
        config, size = self.model.pretrained_cfg, self.spec.size
        image = Image.open(file).convert("RGB").resize((size, size), Image.Resampling.BICUBIC)
        return (np.float32(image) / 255 - np.float32(config["mean"])) / np.float32(config["std"])
