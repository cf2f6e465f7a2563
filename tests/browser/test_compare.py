import json

from playwright.sync_api import expect

from tests.browser.actions import HOSTILE, PHONE, add_textures, button


def test_a_benchmark_is_started_read_downloaded_and_deleted(server, new_page):
    page = new_page(**PHONE)
    page.goto("/compare")
    expect(page.get_by_text("No benchmark yet")).to_be_visible()
    expect(page.get_by_role("link", name="Add labelled folders")).to_be_visible()

    add_textures(server, HOSTILE, [f"{label}/{n}.png" for label in "ab" for n in range(3)])
    page.reload()
    button(page, "Start benchmark").click()
    expect(page.get_by_role("alert")).to_contain_text("Choose at least one recipe")
    page.locator("[name=recipes][value=glcm]").check()
    page.get_by_text("Splits and settings").click()
    page.get_by_label("Folds", exact=True).fill("2")
    page.get_by_label("Settings to vary").fill("descriptor.size=32,40; head.gamma=1")
    button(page, "Start benchmark").click()
    result = page.get_by_role("region", name="Result")
    expect(result.get_by_role("heading")).to_contain_text(HOSTILE, timeout=120_000)
    expect(result).to_contain_text("too few folds")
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
