import json

from playwright.sync_api import expect

from tests.browser.actions import HOSTILE, PHONE, button
from tests.browser.workerless import library, server  # noqa: F401
from tests.support import InlineJob, import_path, write_images
from texsense.runtime.jobs.records import get_job, update_job
from texsense.workflows.benchmarking import run_benchmark


def test_a_benchmark_is_started_read_downloaded_and_deleted(library, new_page, tmp_path):  # noqa: F811
    page = new_page(**PHONE)
    page.goto("/compare")
    expect(page.get_by_text("No benchmark yet")).to_be_visible()
    expect(page.get_by_role("link", name="Add labelled folders")).to_be_visible()

    names = [f"{label}/{n}.png" for label in "ab" for n in range(2)]
    import_path(library, write_images(tmp_path, names), collection=HOSTILE)
    page.reload()
    button(page, "Start benchmark").click()
    expect(page.get_by_role("alert")).to_contain_text("Choose at least one recipe")
    page.get_by_label("Find a recipe").fill("GLCM")
    expect(page.locator("[name=recipes][value=fast]")).to_be_hidden()
    page.locator("[name=recipes][value=glcm]").check()
    expect(page.locator("#ticked")).to_contain_text("Ticked: glcm.")
    page.get_by_text("Splits and settings").click()
    page.get_by_label("Folds", exact=True).fill("2")
    page.get_by_label("Settings to vary").fill("descriptor.size=32,40; head.gamma=1")
    with page.expect_response(lambda answer: answer.status == 202) as started:
        button(page, "Start benchmark").click()
    expect(page.get_by_text("No benchmark yet")).to_be_hidden()
    job = get_job(library, started.value.json()["id"])
    done = run_benchmark(library, InlineJob(), **job.params)
    update_job(library, job.id, status="done", result=done)
    result = page.get_by_role("region", name="Result")
    expect(result.get_by_role("heading")).to_contain_text(HOSTILE)
    expect(result).to_contain_text("too few folds")
    expect(result).to_contain_text("samples enough for only 2 folds")
    assert page.evaluate("document.documentElement.scrollWidth <= innerWidth")

    with page.expect_download() as download:
        page.get_by_role("link", name="Download JSON").click()
    found = json.loads(download.value.path().read_text())
    rows = [f"{100 * each['accuracy']:.1f}%" for each in found["results"]]
    expect(result.locator("tbody tr")).to_contain_text(rows)
    page.get_by_role("link", name="Read the full report").click()
    expect(page.get_by_role("heading", name="Accuracy against speed")).to_be_visible()
    assert page.evaluate("[...document.images].every((image) => image.naturalWidth > 0)")

    page.go_back()
    page.get_by_role("button", name="Delete Benchmark").click()
    button(page.get_by_role("dialog"), "Delete").click()
    expect(page.get_by_text("No benchmark yet")).to_be_visible()
