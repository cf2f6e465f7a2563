import json

import pandas as pd
import pytest

from tests.guides.pages import follow
from tests.guides.stand_ins import NAMES


def test_the_readmes_commands_do_what_it_says(tmp_path):
    done = follow("README.md", tmp_path)

    assert f"{len(NAMES)} added" in done.output("texsense import")
    assert done.output("texsense search contrast").count(".jpg") == 5
    means = pd.read_csv(done.home / "ratings.csv").groupby("image")["contrast"].mean()
    found = json.loads(done.output("curl 'http://127.0.0.1:8000/retrieve"))["results"]
    gaps = [abs(means[each["name"]] - 8) for each in found]
    assert gaps == pytest.approx((means - 8).abs().nsmallest(5).tolist())
    assert "/participate/" in done.output("texsense studies open")
    assert "contrast" in done.output("texsense ratings agreement")
    assert "PAP@5" in (done.home / "report.html").read_text()
    assert "wood" in done.output("texsense classify")
    assert json.loads(done.output("curl -F"))["label"] == "wood"
