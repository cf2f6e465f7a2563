from zipfile import ZipFile

import numpy as np
import pandas as pd
import pytest
from scipy.stats import friedmanchisquare

from tests.guides.pages import follow
from tests.studies.people import Person, token_of

EXAMPLE_RATER = "p-wstpw8hq"


def simulate_participants(reader):
    """Three who agree in each group, and one who always answers 5."""
    client, link = reader.server.client, reader.json("api /studies/1/open")["open_link"]
    rng, truth = np.random.default_rng(0), {}

    def noisy(trial):
        value = truth.setdefault((token_of(trial["image"]), trial["attribute"]), rng.uniform(1, 9))
        return int(np.clip(round(rng.normal(value, 0.7)), 1, 9))

    for group in ["art", "non-art"] * 3:
        Person(client, link, group=group).finish(noisy)
    careless = Person(client, link, group="art")
    careless.finish()
    reader.real[EXAMPLE_RATER] = careless.rater


def test_the_researchers_figures_follow_from_the_exported_trials(tmp_path):
    before = {"texsense studies status": simulate_participants}
    done = follow("docs/guide-researcher.md", tmp_path, before=before)

    careless = done.real[EXAMPLE_RATER]
    people = done.json("api /studies/1/dashboard")["participants"]
    assert [person["rater"] for person in people if person["flags"]] == [careless]
    trials = pd.read_csv(done.home / "trials.csv")
    assert set(trials.query("excluded == 1").rater) == {careless}
    with ZipFile(done.home / "trials.zip") as download:
        assert download.read("trials.csv") == (done.home / "trials.csv").read_bytes()
    assert done.output("python").split()[1:5] == ["art", "3", "non-art", "3"]

    counted = trials.query("excluded == 0 and group == 'art' and attribute == 'contrast'")
    votes = counted.pivot_table("rating", "image", "rater").to_numpy()
    kendall_w = friedmanchisquare(*votes).statistic / (3 * (20 - 1))
    over_http = done.json("api '/statistics/agreement")["attributes"]["contrast"]
    assert over_http["kendall_w"] == pytest.approx(kendall_w)
    assert f"{kendall_w:.3f}"[1:] in done.output("texsense ratings agreement")

    methods = done.json("api /jobs/")["result"]["methods"]
    assert methods["perceptual"]["pap"]["3"] > methods["chance"]["pap"]["3"]
    assert f"{100 * methods['perceptual']['pap']['3']:.1f}" in done.output("texsense evaluate")
    assert "PAP@5" in (done.home / "pap.html").read_text()
    assert "Kendall" in (done.home / "report.html").read_text()
