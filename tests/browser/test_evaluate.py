from playwright.sync_api import expect

from tests.browser.actions import button
from tests.browser.workerless import library, server  # noqa: F401
from tests.evaluation.retrieval.panel import as_csv, evaluate, rated_library, rows_of
from tests.support import InlineJob
from texsense.runtime.jobs.records import get_job, update_job
from texsense.workflows.evaluating import run_evaluation


def test_evaluating_and_judging(page, server, library, tmp_path):  # noqa: F811
    page.goto("/evaluate")
    expect(page.get_by_text("No evaluations yet")).to_be_visible()
    expect(page.get_by_label("Ratings from")).to_be_visible()
    button(page, "Evaluate").click()
    expect(page.get_by_role("alert")).to_contain_text("has no ratings")

    found = evaluate(rated_library(library, tmp_path), methods=["estimates", "lbp"], splits=2)
    page.reload()
    row = page.get_by_role("region", name="PAP by method").get_by_role("row", name="LBP")
    expect(row).to_contain_text(f"{100 * found['methods']['lbp']['pap']['5']:.1f}")
    halved = page.get_by_role("region", name="among half").get_by_role("row", name="Chance")
    expect(halved).to_contain_text(f"{100 * found['halved']['chance']['pap']['5']:.1f}")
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
    with page.expect_response(lambda answer: answer.status == 202) as started:
        button(page, "Evaluate").click()
    job = get_job(library, started.value.json()["id"])
    params = job.params["options"] | {"stimulus_size": 64}
    update_job(
        library, job.id, status="done", result=run_evaluation(library, InlineJob(), options=params)
    )
    judging = page.get_by_role("region", name="Judging")
    expect(judging).to_contain_text("/participate/")
    expect(hits.get_by_text("Missing")).to_have_count(3 * 2)
    sheet = rows_of(server.client.get("/evaluations/2/sheet").content)
    (tmp_path / "sheet.csv").write_bytes(as_csv([row | {"meets": "yes"} for row in sheet]))
    judging.locator("input[type=file]").set_input_files(tmp_path / "sheet.csv")
    expect(judging).to_contain_text(f"{len(sheet)} of {len(sheet)} hits")
    expect(row).to_contain_text("100.0")
