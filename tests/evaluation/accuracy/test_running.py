import hashlib
import json
import re

import numpy as np
import pytest
from PIL import Image
from typer.testing import CliRunner

from tests.classifiers import tiny
from tests.support import InlineJob, import_path, run_cli, write_images
from texsense.classifiers.recipes import Recipe
from texsense.cli.benchmarking import stored
from texsense.errors import Conflict, TooLarge
from texsense.evaluation.accuracy import running
from texsense.evaluation.accuracy.options import Options
from texsense.evaluation.results import list_results
from texsense.runtime.jobs.endings import JobCancelled
from texsense.runtime.jobs.records import get_job
from texsense.runtime.library import Library
from texsense.runtime.settings import Settings
from texsense.vision.reducers import kernels
from texsense.workflows.benchmarking import benchmark_request, run_benchmark

# Every kind of fitted part but an encoder: scaler, supervised reducer, head and grid.
RECIPE = Recipe(
    name="quick",
    descriptor={"kind": "lbp", "size": 32},
    reducer=[{"kind": "standardize"}, {"kind": "lda"}],
    head={"kind": "shrinkage-lda"},
    grid={"descriptor.size": [32, 40]},
)


@pytest.fixture
def plain_library(tmp_path):
    opened = Library(Settings(data_dir=tmp_path / "data"))
    yield opened
    opened.close()


def write_grains(folder, files, seed=0):
    """Noise of the grain that each file is given."""
    for number, (file, grain) in enumerate(files.items()):
        cells = np.random.default_rng([seed, number]).integers(0, 256, (grain, grain), np.uint8)
        (folder / file).parent.mkdir(parents=True, exist_ok=True)
        Image.fromarray(cells).resize((48, 48)).save(folder / file)
    return folder


def grains(each, top=""):
    kinds = {"coarse": 12, "fine": 48}
    return {f"{top}{label}/{n}.png": grain for label, grain in kinds.items() for n in range(each)}


def benchmark(library, images, job=None, recipe=RECIPE, weights=None, **options):
    request = benchmark_request(images, [recipe], Options(**options), weights=weights)
    return run_benchmark(library, job or InlineJob(), **request.params)


def test_true_labels_score_high_and_shuffled_ones_score_chance(plain_library, tmp_path):
    files = grains(20)
    folder = write_grains(tmp_path / "set", files)
    assert benchmark(plain_library, folder, folds=3)["accuracy"] > 0.95
    labels = np.random.default_rng(0).permutation([file.split("/")[0] for file in files])
    rows = [f"{file},{label}" for file, label in zip(files, labels, strict=True)]
    (folder / "shuffled.csv").write_text("\n".join(["path,label", *rows]))
    assert 0.3 < benchmark(plain_library, folder / "shuffled.csv", folds=3)["accuracy"] < 0.7


@pytest.fixture
def fits(monkeypatch):
    made, fit = [], running.fit
    monkeypatch.setattr(running, "fit", lambda *a, **k: made.append(fit(*a, **k)) or made[-1])
    return made


def test_other_test_images_change_no_fitted_part(plain_library, tmp_path, fits):
    folder = write_grains(tmp_path / "set", grains(6, "train/") | grains(2, "test/"))
    before = benchmark(plain_library, folder)
    swapped = {file: 60 - grain for file, grain in grains(3, "test/").items()}
    after = benchmark(plain_library, write_grains(folder, swapped, seed=1))
    assert (before["accuracy"], after["accuracy"], after["protocol"]) == (1, 0, "given")
    first, second = fits
    assert {"reducer0", "reducer1", "head"} <= first.tensors.keys()
    np.testing.assert_equal(first.tensors, second.tensors)
    assert (first.chosen, first.reading) == (second.chosen, second.reading)


def test_other_test_images_change_no_tuned_network_and_no_dictionary(plain_library, tmp_path, fits):
    network = {"kind": "feature-map", "backbone": tiny.BACKBONE, "layers": [1], "size": 32}
    recipe = Recipe(
        name="tuned",
        descriptor=network | {"grid": 2, "fine_tuning": {"epochs": 1}},
        encoder={"kind": "fisher", "words": 2, "pyramid": [1]},
        head={"kind": "ridge"},
    )
    weights = tiny.write_weights(tmp_path / "w.safetensors")
    folder = write_grains(tmp_path / "set", grains(2, "train/"))
    for seed in 1, 2:
        write_grains(folder, grains(seed, "test/"), seed)
        benchmark(plain_library, folder, recipe=recipe, weights=weights, calibrate=False)
    first, second = fits
    assert first.tensors["encoder"]
    np.testing.assert_equal(first.tensors, second.tensors)
    digests = [each.tuned.extractor.weights_digest for each in fits]
    assert digests[0] == digests[1] != hashlib.sha256(weights.read_bytes()).hexdigest()


def test_a_kernels_limit_counts_training_images_and_stops_all_recipes_at_once(
    plain_library, tmp_path, monkeypatch, fits
):
    monkeypatch.setattr(kernels, "MOST_KERNEL_IMAGES", 4)
    svm = Recipe(name="svm", descriptor=RECIPE.descriptors, head={"kind": "svm"})
    folder = write_grains(tmp_path / "set", grains(4))
    request = benchmark_request(folder, [RECIPE, svm], Options(folds=4))
    with pytest.raises(TooLarge):
        run_benchmark(plain_library, InlineJob(), **request.params)
    assert fits == []
    assert benchmark(plain_library, folder, recipe=svm, folds=2, calibrate=False)["images"] == 8


def test_dtd_is_tested_on_its_lists_from_either_folder(plain_library, tmp_path):
    names = [f"{label}/{label}_{n}.jpg" for label in ("banded", "blotchy") for n in range(6)]
    dtd = write_images(tmp_path / "dtd/images", names).parent
    (dtd / "labels").mkdir()
    for split in (1, 2):
        for turn, kind in enumerate(("train", "val", "test")):
            (dtd / f"labels/{kind}{split}.txt").write_text(
                "\n".join(names[(turn + split) % 3 :: 3])
            )
    for folder in dtd, dtd / "images":
        found = benchmark(plain_library, folder, calibrate=False)
        assert (found["protocol"], found["classes"]) == ("dtd", ["banded", "blotchy"])
        assert (found["splits"], found["skipped"]) == ([{"train": 8, "test": 4}] * 2, [])


class Interrupted(InlineJob):
    """Keeps its steps as DBOS does, and stops once `limit` are done."""

    def __init__(self):
        super().__init__()
        self.kept, self.place, self.limit = [], 0, 3

    def progress(self, *_):
        if len(self.kept) >= self.limit:
            self.place, self.limit = 0, 99
            raise JobCancelled

    def step(self, work):
        if self.place == len(self.kept):
            self.kept.append(super().step(work))
        self.place += 1
        return self.kept[self.place - 1]


def test_a_stopped_job_resumes_unless_its_images_changed(plain_library, tmp_path):
    folder = write_grains(tmp_path / "set", grains(4))
    resumed, outdated = Interrupted(), Interrupted()
    for job in resumed, outdated:
        with pytest.raises(JobCancelled):
            benchmark(plain_library, folder, job)
    assert list_results(plain_library, "benchmark") == []
    found = benchmark(plain_library, folder, resumed)
    whole = benchmark(plain_library, folder)
    assert found["results"][0]["reliability"] == whole["results"][0]["reliability"]
    assert benchmark(plain_library, folder, resumed) == found
    (folder / "fine/0.png").unlink()
    with pytest.raises(Conflict, match="changed"):
        benchmark(plain_library, folder, outdated)


def test_a_benchmark_over_http_is_stored_reported_and_deleted(library, client, tmp_path):
    hostile = "<b>&{{7*7}}"
    names = [f"{label}/{label}{n}.png" for label in (hostile, "b") for n in range(4)]
    import_path(library, write_images(tmp_path / "set", names), collection="c")
    order = {"collection": "c", "recipes": ["glcm"], "folds": 2, "subset": 3}
    started = client.post("/benchmarks", json=order | {"settings": ["descriptor.size=32,40"]})
    assert started.status_code == 202
    assert [job["id"] for job in client.get("/benchmarks").json()["running"]] == [
        started.json()["id"]
    ]
    found = run_benchmark(library, InlineJob(), **get_job(library, started.json()["id"]).params)
    address = f"/benchmarks/{found['id']}"
    assert client.get(address).json() == found
    assert (found["images"], found["images_available"], len(found["results"])) == (6, 8, 2)

    report = client.get(f"{address}/report").text
    for words in "subset: 6 of 8", "too few folds", "&lt;b&gt;&amp;{{7*7}}", "data:image/jpeg":
        assert words in report
    assert "<b>" not in report
    assert set(re.findall(r'(?:src|href)="(.{5})', report)) == {"data:"}
    assert client.get(address, headers={"Authorization": ""}).status_code == 401
    assert client.delete(address).status_code == 204
    assert client.get(address).status_code == 404

    for change, field in (
        ({"recipes": ["../models/glcm.toml"]}, "recipe"),
        ({"recipes": ["vit"], "settings": ["descriptor.backbone=other"]}, "settings"),
        ({"collection": "none"}, "collection"),
        ({"folds": 1}, "folds"),
    ):
        assert client.post("/benchmarks", json=order | change).json()["error"]["field"] == field


def test_the_command_prints_accuracy_and_writes_a_report(tmp_path):
    folder, data = write_grains(tmp_path / "set", grains(5)), tmp_path / "data"
    recipe = tmp_path / "mine.toml"
    recipe.write_text('[descriptor]\nkind = "lbp"\nsize = 32\n[head]\nkind = "shrinkage-lda"\n')
    done = run_cli(data, "benchmark", folder, "--recipe", recipe, "--folds", 5, "--json")
    found = json.loads(done.stdout)
    assert (found["accuracy"], found["recipe"], len(found["splits"])) == (1, "mine.toml", 5)
    assert "pictures" not in found
    report = tmp_path / "report.html"
    runner = CliRunner(env={"TEXSENSE_DATA_DIR": str(data)})
    shown = runner.invoke(stored, ["show", str(found["id"]), "--report", str(report)])
    assert re.search(r"mine.toml +100.0%", shown.stdout)
    runner.invoke(stored, ["delete", str(found["id"])])
    assert json.loads(runner.invoke(stored, ["list", "--json"]).stdout) == []
    assert "Confusion matrix" in report.read_text()
