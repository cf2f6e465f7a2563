import json
import shutil
from io import BytesIO

import numpy as np
import pytest
from PIL import Image
from scipy.spatial.distance import cdist
from skimage import feature
from typer.testing import CliRunner

from tests.evaluation.retrieval.panel import NAMES, answers, evaluate, rated_library, ratings_table
from tests.ratings.samples import add_images, load
from tests.support import InlineJob, import_path, rate, write_images
from texsense.cli.evaluating import app
from texsense.errors import BadInput
from texsense.evaluation.results import list_results
from texsense.evaluation.retrieval import baselines, estimated
from texsense.evaluation.retrieval.stored import get_record
from texsense.runtime.jobs.endings import JobCancelled
from texsense.studies.creating import create_study
from texsense.studies.design import Design
from texsense.studies.dry_run import dry_run
from texsense.studies.records import list_stimuli
from texsense.studies.stimuli import read_stimulus
from texsense.vision.backbones.spec import WeightsUnavailable


def test_the_tolerance_is_in_points_of_the_answers_own_scale(library, tmp_path):
    truth = answers(raters=1)[0]
    rated_library(library, tmp_path, np.stack([truth, truth]))
    found = evaluate(library, k=[11], splits=1)
    expected = ((abs(truth[:, None] - truth) <= 1).sum() - truth.size) / truth.size / 11
    for method in found["methods"].values():  # at this K, every method returns all the others
        assert method["pap"]["11"] == pytest.approx(expected, abs=1e-6)
    assert (found["raters"], found["textures"], found["simulated"]) == (2, 12, False)
    assert "not comparable" in found["protocol"]


def test_a_resumed_job_saves_once_and_a_cancelled_one_nothing(library, tmp_path):
    rated_library(library, tmp_path)
    job = InlineJob()
    assert evaluate(library, job) == evaluate(library, job)

    class Cancelled(InlineJob):
        def progress(self, stage, done=0, total=None):
            if "judging" in stage:
                raise JobCancelled

    with pytest.raises(JobCancelled):
        evaluate(library, Cancelled())
    assert len(list_results(library, "evaluation")) == 1


def test_data_that_would_both_rank_and_judge_is_refused(library, tmp_path):
    add_images(library, tmp_path, NAMES)
    with pytest.raises(BadInput, match="estimates can't judge"):
        evaluate(library)
    means = "\n".join(f"{name},{1.5 + number / 2},20" for number, name in enumerate(NAMES))
    load(library, f"image,contrast,n\n{means}", "means.csv", group="art")
    with pytest.raises(BadInput, match="only published means"):
        evaluate(library)
    assert evaluate(library, judged_by="people", stimulus_size=64)["raters"] is None
    load(library, ratings_table(answers(raters=1), "non-art"), scale="1-6")
    with pytest.raises(BadInput, match="a single rater"):
        evaluate(library, group="non-art")
    load(library, ratings_table(answers(raters=1, seed=1), "non-art"), "more.csv", scale="1-6")
    with pytest.raises(BadInput, match="needs 13 textures"):
        evaluate(library, group="non-art", k=[12])
    with pytest.raises(BadInput, match="no method 'sift'"):
        evaluate(library, group="non-art", methods=["sift"])


def test_a_copy_of_the_target_is_no_hit_and_thinly_rated_data_is_left_out(sqlite_library, tmp_path):
    library = sqlite_library
    folder = write_images(tmp_path / "images", [*NAMES, "z.png"])
    shutil.copy(folder / NAMES[0], folder / "twin.png")
    Image.open(folder / NAMES[1]).save(folder / "repacked.png", compress_level=0)
    import_path(library, folder)
    values, names = answers(), [*NAMES, "twin.png", "repacked.png"]
    load(library, ratings_table(np.hstack([values, values[:, :2]]), names=names))
    load(library, "rater,image,contrast,homogeneity\na,z,1,2\nb,z,2,2", "few.csv", group="art")
    record = get_record(library, evaluate(library, methods=["lbp", "colour"])["id"])
    assert len(record.names) == 12
    assert all(query.target not in hits for query in record.queries for hits in query.hits.values())
    notes = " ".join(record.evaluation.notes)
    assert all(part in notes for part in ("homogeneity", "1 texture", "identical pictures"))


def test_the_command_runs_the_job_and_writes_its_files(sqlite_library, tmp_path):
    library = rated_library(sqlite_library, tmp_path)
    runner = CliRunner(env={"TEXSENSE_DATA_DIR": str(library.settings.data_dir)})
    options = ["--group", "art", "--method", "glcm,estimates", "-o", str(tmp_path / "all.json")]
    found = json.loads(runner.invoke(app, ["evaluate", *options, "--json"]).stdout)
    assert list(found["methods"]) == ["perceptual", "glcm", "estimates", "chance"]
    assert json.loads((tmp_path / "all.json").read_text())["methods"] == found["methods"]
    # Five hits are all the others in a half of six, whichever method finds them.
    assert len({round(method["pap"]["5"], 9) for method in found["halved"].values()}) == 1
    assert found["halved"]["estimates"]["pap"] == found["methods"]["estimates"]["pap"]
    assert "on the half of the textures" in runner.invoke(app, ["evaluations", "show", "1"]).stdout


def test_baselines_see_a_studys_own_stimuli(sqlite_library, tmp_path):
    library = add_images(sqlite_library, tmp_path, [f"{number}.png" for number in range(12)])
    small = {"size": 64, "set_size": 6, "practice_trials": 0, "examples_per_attribute": 0}
    design = Design(**small, attributes=["contrast"], groups=["art"], target_ratings=2)
    study = create_study(library, "pilot", design)
    dry_run(library, study.id)
    record = get_record(library, evaluate(library, group="art-simulated", methods=["lbp"])["id"])
    assert record.evaluation.simulated
    assert "in grey at 64 pixels, as in pilot" in record.evaluation.stimuli

    with library.database.read() as connection:
        stimuli = sorted(list_stimuli(connection, study.id), key=lambda each: each.texture_id)
    shown = [np.array(Image.open(BytesIO(read_stimulus(library, s.token)))) for s in stimuli]
    rows = [np.histogram(feature.local_binary_pattern(s, 8, 1), 256, (0, 256))[0] for s in shown]
    ids = np.array([stimulus.texture_id for stimulus in stimuli])
    expected = ids[cdist(rows, rows).argsort(1)[:, 1:6]].tolist()
    assert [query.hits["lbp"] for query in record.queries] == expected
    evaluate(library, group="art-simulated", methods=["lbp"], stimuli="original")
    assert [query.hits["lbp"] for query in get_record(library, 2).queries] != expected
    with pytest.raises(BadInput, match="can't be compared with people"):
        evaluate(library, group="art-simulated", compare=["art"])


def test_notes_on_a_small_study_read_plainly(sqlite_library, tmp_path):
    truth = answers(raters=1)[0]
    rated_library(sqlite_library, tmp_path, np.stack([truth, truth]))
    found = evaluate(sqlite_library, methods=["estimates"], k=[6], splits=2)
    assert "takes 14 rated textures, and there are 12" in found["unavailable"]["estimates"]
    assert "PAP@6 stays at" in " ".join(found["notes"])


def test_a_baseline_without_weights_is_unavailable_and_the_rest_go_on(
    sqlite_library, tmp_path, monkeypatch
):
    def offline(library, part, weights):
        raise WeightsUnavailable("The hub is out of reach.")

    monkeypatch.setattr(baselines, "extractor_for", offline)
    found = evaluate(rated_library(sqlite_library, tmp_path), methods=["vgg16", "glcm"])
    assert list(found["methods"]) == ["perceptual", "glcm", "chance"]
    assert found["unavailable"] == {"vgg16": "The hub is out of reach."}


def test_estimates_never_learn_from_a_target_or_its_candidates(
    sqlite_library, tmp_path, monkeypatch
):
    library = add_images(sqlite_library, tmp_path, [f"{number}.png" for number in range(24)])
    # A texture's rating tells which one it is.
    rate(library, [("art", r, n, "contrast", 1 + n / 4) for n in range(1, 25) for r in "ab"])
    fit_predictor, taught = estimated.fit_predictor, []

    def watched(features, keys, means, *rest):
        taught.append(set(((means[:, 0] - 1) * 4).round().astype(int)))
        return fit_predictor(features, keys, means, *rest)

    monkeypatch.setattr(estimated, "fit_predictor", watched)
    record = get_record(library, evaluate(library, methods=["estimates"])["id"])
    assert [len(each) for each in taught] == [12, 12]
    assert not taught[0] & taught[1]
    for query in record.queries:
        assert any(not each & {query.target, *query.hits["estimates"]} for each in taught)
