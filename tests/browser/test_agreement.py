from playwright.sync_api import expect

from tests.ratings.samples import add_images, load, wide
from texsense.runtime.library import Library
from texsense.runtime.settings import Settings

STUDY = "<i>pilot</i>"


def test_a_researcher_reads_excludes_freezes_and_downloads(page, library_folder, tmp_path):
    page.goto("/agreement")
    expect(page.get_by_role("heading", name="No raters yet")).to_be_visible()
    library = add_images(Library(Settings(data_dir=library_folder)), tmp_path)
    others = wide().replace(",art,", ",non-art,").replace("r2", "r3").partition("\n")[2]
    load(library, wide() + others, study=STUDY)
    library.close()

    page.goto("/agreement?group=art")
    contrast = page.locator("#agreement tbody tr").first
    expect(contrast).to_contain_text("1.00 p = .135")
    expect(page.get_by_label("Study")).to_have_value(STUDY)
    expect(page.locator("#differences thead")).to_contain_text("Art less Non-art")
    expect(page.locator("#correlations")).to_contain_text("It needs 4 images")
    expect(page.locator("#correlations tbody tr").first.locator("td")).to_have_count(1)

    page.get_by_label("New snapshot's name").fill("v1")
    page.keyboard.press("Enter")
    expect(page.locator("#snapshots")).to_contain_text("4 raters")
    expect(page.locator("#held")).to_contain_text("the snapshot v1")
    for link in ("#report", "#export"):
        assert "snapshot=v1" in page.locator(link).get_attribute("href")
    page.get_by_role("combobox", name="Data").select_option("")
    expect(page.locator("#raters")).to_contain_text("A dash under Repeat r")
    expect(page.locator("#raters")).not_to_contain_text("undefined")
    page.get_by_role("button", name="Exclude r2").click()
    page.get_by_label("Reason").fill("Asleep")
    page.keyboard.press("Enter")
    expect(page.locator("#agreement")).to_contain_text("W is undefined. It needs at least two")
    expect(page.get_by_role("button", name="Include r2")).to_be_focused()

    page.get_by_role("combobox", name="Data").select_option("v1")
    expect(contrast).to_contain_text("1.00 p = .135")
    expect(page.locator("#raters-card")).to_be_hidden()
    with page.expect_download() as download:
        page.get_by_role("link", name="Download trials").click()
    assert download.value.suggested_filename.endswith("-v1.zip")
    page.set_viewport_size({"width": 360, "height": 700})
    assert page.evaluate("document.documentElement.scrollWidth") <= 360

    page.goto("/agreement?study=nothing")
    expect(page.get_by_role("alert")).to_contain_text("There is no study")
