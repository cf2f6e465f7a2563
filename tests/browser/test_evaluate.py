"""One server and its worker: the page, and the commands beside it."""

import json

from playwright.sync_api import expect

from tests.browser.actions import add_textures, button
from tests.evaluation.retrieval.panel import NAMES, answers, as_csv, ratings_table, rows_of
from tests.support import cli_json


def test_evaluating_and_judging(page, server, library_folder, tmp_path):
    page.goto("/evaluate")
    expect(page.get_by_text("No evaluations yet")).to_be_visible()
    button(page, "Evaluate").click()
    expect(page.get_by_role("alert")).to_contain_text("has no ratings")

    add_textures(server, "lab", NAMES)
    table = {"file": ("art.csv", ratings_table(answers()))}
    assert server.client.post("/ratings?scale=1-6", files=table).is_success
    options = ["--group", "art", "--method", "glcm,lbp", "-o", tmp_path / "all.json"]
    found = cli_json(library_folder, "evaluate", *options)
    assert list(found["methods"]) == ["perceptual", "glcm", "lbp", "chance"]
    assert json.loads((tmp_path / "all.json").read_text())["methods"] == found["methods"]

    page.reload()
    row = page.get_by_role("region", name="PAP by method").get_by_role("row", name="LBP")
    expect(row).to_contain_text(f"{100 * found['methods']['lbp']['pap']['5']:.1f}")
    expect(page.get_by_alt_text("as a chart")).not_to_have_js_property("naturalWidth", 0)
    hits = page.get_by_role("region", name="Hits")
    expect(hits.get_by_role("img")).to_have_count(1 + 3 * 5)
    button(page, "Previous").click()
    expect(hits).to_contain_text("Query 12 of 12")

    page.get_by_label("Judged by").select_option("people")
    page.get_by_text("More options").click()
    page.get_by_label("K", exact=True).fill("2")
    for method in ("estimates", "glcm", "hog", "vgg16", "resnet50"):
        page.get_by_label(method, exact=True).uncheck()
    button(page, "Evaluate").click()
    judging = page.get_by_role("region", name="Judging")
    expect(judging).to_contain_text("/participate/", timeout=120_000)
    expect(hits.get_by_text("Missing")).to_have_count(3 * 2)
    sheet = rows_of(server.client.get("/evaluations/2/sheet").content)
    (tmp_path / "sheet.csv").write_bytes(as_csv([row | {"meets": "yes"} for row in sheet]))
    judging.locator("input[type=file]").set_input_files(tmp_path / "sheet.csv")
    expect(judging).to_contain_text(f"{len(sheet)} of {len(sheet)} hits")
    expect(row).to_contain_text("100.0")
