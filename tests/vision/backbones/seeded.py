"""Small timm models with seeded weights, and their features worked out with forward hooks."""

from io import BytesIO

import numpy as np
import timm
import torch
from PIL import Image
from safetensors.torch import save_file

from texsense.vision.backbones.spec import BackboneSpec

SIZE = 64
VIT, CONVNEXT, RESNET = "test_vit.r160_in1k", "test_convnext.r160_in1k", "test_resnet.r160_in1k"
LAYERS = {VIT: (2, 5), CONVNEXT: (1, 2, 3, 4), RESNET: (2, 4)}


def seeded_model(name, seed=0, **options):
    """Biases and scales are drawn too. As timm starts them, whole branches would add nothing."""
    torch.manual_seed(seed)
    model = timm.create_model(name, **options).eval().requires_grad_(False)
    for key, tensor in model.named_parameters():
        if "bias" in key:
            tensor.normal_(std=0.05)
        elif tensor.ndim == 1:
            tensor.uniform_(0.5, 1.5)
    return model


def save_spec(model, name, folder):
    file = folder / f"{name}.safetensors"
    save_file(model.state_dict(), file)
    return BackboneSpec(name, LAYERS[name], SIZE, file)


def images(count, seed=0, size=SIZE):
    rng = np.random.default_rng(seed)

    def image():
        colour, contrast, cells = (
            rng.uniform(40, 215, 3),
            rng.uniform(5, 70),
            rng.integers(3, 40, 2),
        )
        coarse = rng.normal(colour, contrast, (*cells, 3)).clip(0, 255).astype(np.uint8)
        return np.asarray(Image.fromarray(coarse).resize((size, size)))

    return np.stack([image() for _ in range(count)])


def png(pixels):
    file = BytesIO()
    Image.fromarray(pixels).save(file, "PNG", compress_level=0)
    return file.getvalue()


def outputs_of(model, modules, pixels, mean=0.5, std=0.5):
    outputs = []
    for module in modules:
        model.get_submodule(module).register_forward_hook(
            lambda *call: outputs.append(call[2].numpy().copy())
        )
    model(torch.tensor((pixels / 255 - mean) / std, dtype=torch.float32).permute(0, 3, 1, 2))
    return outputs


def hooked_features(model, modules, pixels, mean, std):
    outputs = outputs_of(model, modules, pixels, mean, std)
    return np.hstack([out.mean((2, 3)) if out.ndim == 4 else out[:, 1:].mean(1) for out in outputs])
