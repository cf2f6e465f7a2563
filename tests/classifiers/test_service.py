from tests.classifiers import tiny
from texsense.classifiers.registry import find_model
from texsense.classifiers.service import ClassifierService
from texsense.runtime.library import Library
from texsense.runtime.settings import Settings
from texsense.vision.backbones import engine


def test_training_and_two_served_models_load_their_backbone_once(tmp_path, monkeypatch):
    loads, load = [], engine.load_network
    monkeypatch.setattr(engine, "load_network", lambda *args: loads.append(args) or load(*args))
    library = Library(Settings(data_dir=tmp_path / "data"))
    service = ClassifierService(library)
    for name, labels in ("one", ["brick", "moss"]), ("two", ["slate", "moss"]):
        weights = tiny.write_weights(tmp_path / f"{name}.safetensors")
        tiny.train(library, tiny.write_swatches(tmp_path / name, labels), weights, name=name)
        images = [tiny.swatch(label, 99) for label in labels]
        outcomes = service.classify(find_model(library, name), images).result(60)
        assert [outcome.label for outcome in outcomes] == labels
    assert len(loads) == 1
    library.close()
