"""The alternative that benchmarks.serving measures: a library's model behind LitServe."""

import sys

import litserve
import numpy as np
import torch
from PIL import Image

from texsense.classifiers.classifier import Classifier
from texsense.classifiers.registry import find_model
from texsense.runtime.library import Library
from texsense.runtime.settings import load_settings
from texsense.vision.backbones.network import load_network
from texsense.vision.backbones.weights import find_weights


class Classify(litserve.LitAPI):
    def setup(self, device):
        library = Library(load_settings())
        model = find_model(library, None)
        self.spec = model.card.method.networks[0].spec(None)
        self.fitted = Classifier(library, model).fitted
        weights = find_weights(self.spec, library.settings.data_dir / "cache")
        self.network = load_network(self.spec, weights).to(device)
        self.network.backbone.to(torch.bfloat16)  # once, where autocast would for every batch

    def decode_request(self, request):
        image = Image.open(request["file"].file).convert("RGB")
        return np.asarray(image.resize((self.spec.size,) * 2, Image.Resampling.BICUBIC))

    def batch(self, inputs):
        return torch.from_numpy(np.stack(inputs)).to(self.device)

    def predict(self, pixels):
        with torch.inference_mode():
            features = self.network(pixels)
        return self.fitted.answer(features.float().cpu().numpy()).probabilities.tolist()

    def encode_response(self, output):
        probabilities = dict(zip(self.fitted.classes, output, strict=True))
        return {"label": max(probabilities, key=probabilities.get), "probabilities": probabilities}


if __name__ == "__main__":
    api = Classify(max_batch_size=8, batch_timeout=0.01, api_path="/classify")
    litserve.LitServer(api, devices=1, timeout=False).run(
        host="127.0.0.1", port=sys.argv[1], log_level="error", generate_client_file=False
    )
