from playwright.sync_api import expect

from tests.browser.actions import HOSTILE, add_ratings, add_textures, button, textures_in
from tests.support import run_cli, write_images


def test_filtering_and_relabelling_keep_hostile_names_as_text(page, server):
    add_textures(server, HOSTILE, [f"{HOSTILE}.png", "plain.png"])
    page.goto("/library")
    page.locator("#collections").get_by_role("link", name=HOSTILE).click()
    expect(page.get_by_role("heading", level=1)).to_have_text(HOSTILE)
    page.get_by_label("Filter by name").fill("onerror")
    expect(page.locator(".tile-name")).to_have_text([HOSTILE])

    page.locator(".tile").click()
    dialog = page.get_by_role("dialog")
    dialog.get_by_label("Label", exact=True).fill("<b>bold")
    button(dialog, "Save label").click()
    expect(dialog).to_contain_text("Labelled <b>bold.")
    assert {item["label"] for item in textures_in(server, HOSTILE)} == {"<b>bold", None}

    dialog.get_by_role("link", name="Profile").click()
    expect(dialog.get_by_role("heading")).to_have_text(f"{HOSTILE}.png")
    expect(page.locator("img[src=x], b")).to_have_count(0)


def test_deleting_asks_once_and_again_for_a_rated_texture(page, server):
    def ask_to_delete(name):
        page.get_by_role("link", name=name).click()
        button(page, "Delete").click()
        return page.get_by_role("dialog", name=f"Delete {name}.png?")

    add_textures(server, "doomed", ["bare.png", "judged.png"], first_seed=10)
    add_ratings(server, "rater,group,image,contrast\nr1,art,judged.png,4")
    page.goto("/library?collection=doomed")
    button(ask_to_delete("bare"), "Delete").click()
    expect(page.locator(".tile-name")).to_have_text(["judged"])

    button(ask_to_delete("judged"), "Delete").click()
    button(page.get_by_role("dialog", name="Delete the ratings too?"), "Cancel").click()
    page.keyboard.press("Escape")
    assert len(textures_in(server, "doomed")) == 1

    button(page, "Delete collection").click()
    button(page, "Delete").click()
    button(page, "Delete with ratings").click()
    expect(page.get_by_role("heading", level=1)).to_have_text("All textures")
    assert textures_in(server, "doomed") == []


def test_a_rescan_finds_new_files(page, server, library_folder, tmp_path):
    folder = write_images(tmp_path / "drive", ["old.png"], first_seed=20)
    run_cli(library_folder, "import", folder, "--link")
    write_images(folder, ["new.png"], first_seed=21)
    page.goto("/library?collection=drive")
    button(page, "Rescan").click()
    expect(page.locator("#activity")).to_contain_text("1 added, 1 unchanged")
    expect(page.locator(".tile")).to_have_count(2)
