import psycopg
import pytest

from tests.guides.pages import follow
from tests.postgres import create_database

EXAMPLE_DATABASE = "postgresql://texsense:password@db.example/texsense"


def test_the_model_answers_alike_on_postgresql(tmp_path, postgres_server, postgres_template):
    url = create_database(postgres_server, "engineers_guide", postgres_template)
    done = follow("docs/guide-engineer.md", tmp_path, real={EXAMPLE_DATABASE: url})

    report = (done.home / "recipes.html").read_text()
    assert all(recipe in report for recipe in ("fast", "accurate", "convnext"))
    compared = done.json("api /jobs/")["result"]["results"]
    assert [each["recipe"] for each in compared] == ["glcm", "wavelet-energy"]

    _, label, probability, *_ = done.output("texsense classify").splitlines()[1].split()
    moved_label, moved_probability, _ = done.output("python").split()
    assert label == moved_label == "wood"
    assert float(moved_probability) == pytest.approx(float(probability), abs=1e-3)
    with psycopg.connect(url) as database:
        assert database.execute("select count(*) from model_versions").fetchone() == (2,)
