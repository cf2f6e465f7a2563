import zipfile
from datetime import date

from playwright.sync_api import expect

from tests.browser.actions import (
    HOSTILE,
    add_textures,
    as_file,
    button,
    choose,
    drop,
    ranking,
    slider,
    textures_in,
)
from tests.support import image_bytes, write_images


def test_a_dropped_folder_names_its_collection_and_keeps_its_paths(page, server, tmp_path):
    names = ["wood/oak.png", "wood/old/ash.png", "stone/slate.png"]
    folder = write_images(tmp_path / "Yard finds", names)
    for number in range(200):
        (folder / f"broken-{number}.jpg").write_bytes(b"not an image %d" % number)
    page.goto("/add")
    drop(page, "#image-drop", folder)
    expect(page.get_by_label("Collection", exact=True)).to_have_value("Yard finds")
    button(page, "Import images").click()

    expect(page.locator("#jobs")).to_contain_text("Yard finds: 3 added")
    page.get_by_text("200 files skipped").click()
    expect(page.get_by_text("broken-199.jpg")).to_be_visible()
    stored = {item["name"]: item["label"] for item in textures_in(server, "Yard finds")}
    assert stored == {name: name.split("/")[0] for name in names}


def test_a_dropped_zip_imports_and_a_skipped_name_stays_text(page, server, tmp_path):
    with zipfile.ZipFile(tmp_path / "pack.zip", "w") as archive:
        archive.writestr("one.png", image_bytes(10))
        archive.writestr(f"{HOSTILE}.png", b"broken")
    page.goto("/add")
    drop(page, "#image-drop", tmp_path / "pack.zip")
    button(page, "Import images").click()
    expect(page.locator(".skipped")).to_contain_text(f"{HOSTILE}.png")
    assert [item["name"] for item in textures_in(server, "pack")] == ["one.png"]


def test_loose_files_never_replace_earlier_ones_by_default(page, server):
    add_textures(server, "uploads", ["photo.png"], first_seed=30)
    page.goto("/add")
    choose(page, "Choose files", as_file("photo.png", image_bytes(31)))
    button(page, "Import images").click()
    expect(page.locator("#jobs")).to_contain_text("uploads-2: 1 added")


def test_a_cancelled_upload_imports_nothing(page, server, tmp_path):
    page.route("**/uploads", lambda route: None)
    page.goto("/add")
    choose(page, "Choose a folder", write_images(tmp_path / "unwanted", ["one.png"]))
    button(page, "Import images").click()
    expect(page.get_by_role("progressbar", name="Upload to unwanted")).to_be_visible()
    button(page, "Cancel").click()
    expect(page.locator("#jobs")).to_contain_text("Upload cancelled")
    assert textures_in(server, "unwanted") == []


def test_a_running_job_reappears_after_a_reload(page, server):
    add_textures(server, "earlier", ["one.png"], first_seed=12)
    jobs = server.client.get("/jobs").json()["items"]
    job = next(job for job in jobs if job["kind"] == "import")
    running = job | {"status": "running", "done": 1, "total": 4, "result": None}
    held = []
    page.route("**/jobs", lambda route: route.fulfill(json={"items": [running]}))
    page.route("**/jobs/*", lambda route: held.append(route))
    with page.expect_request("**/jobs/*"):
        page.goto("/add")
    expect(page.locator("#jobs")).to_contain_text("1 of 4")
    held[0].continue_()
    expect(page.locator("#jobs")).to_contain_text("earlier: 1 added")


def test_ratings_errors_offer_their_mend_and_an_import_can_be_undone(page, server):
    def means():
        hits = ranking(server, "group=art&source=rated&collection=rated&roughness=1")
        return {hit["name"]: hit["values"]["roughness"] for hit in hits}

    def submit(name, rows):
        choose(page, "Choose a table", as_file(name, f"rater,image,roughness\n{rows}".encode()))
        button(page, "Import ratings").click()

    add_textures(server, "rated", ["felt.png", "silk.png"], first_seed=20)
    art = server.client.get("/groups").json()["items"][1]["name"]
    outcome = page.locator("#ratings-outcome")
    page.goto("/add")
    submit("first.csv", "r1,felt.png,0\nr1,silk.png,8")
    expect(outcome.get_by_role("alert")).to_be_visible()
    for _ in range(2):
        outcome.get_by_role("button", name=f"Import as {art}").or_(
            button(outcome, "Import with scale 0-8")
        ).click()
    expect(outcome).to_contain_text("2 ratings added")
    expect(outcome).to_contain_text("1 rough", ignore_case=True)
    assert means() == {"felt.png": 1, "silk.png": 9}

    submit("first.csv", "r1,felt.png,3\nr1,silk.png,8")
    button(outcome, f"Import as {art}").click()
    button(outcome, "Replace the earlier answers").click()
    expect(outcome).to_contain_text("2 ratings replaced")
    assert means() == {"felt.png": 3, "silk.png": 8}

    expect(page.locator("#imports li").first).to_contain_text(str(date.today().year))
    with page.expect_download() as download:
        page.get_by_role("link", name="Export CSV").click()
    assert "felt.png" in download.value.path().read_text()

    button(page, "Undo first.csv").first.click()
    button(page, "Undo the import").click()
    expect(outcome).to_contain_text("2 restored")
    assert means() == {"felt.png": 1, "silk.png": 9}


def test_a_new_attribute_and_group_appear_in_the_search(page):
    page.goto("/add")
    attribute = page.locator("#attribute-form")
    for label, text in {"Name": "Sheen", "Word for 1": HOSTILE, "Word for 9": "Glossy"}.items():
        attribute.get_by_label(label).fill(text)
    button(page, "Add attribute").click()
    expect(attribute).to_contain_text("Added the attribute Sheen")
    page.locator("#group-form").get_by_label("Name").fill("Weavers")
    button(page, "Add group").click()
    expect(page.locator("#group-form")).to_contain_text("Added the group Weavers")

    page.goto("/")
    expect(page.locator(".poles").last).to_have_text(f"{HOSTILE}Glossy")
    expect(page.get_by_role("radio", name="Weavers")).to_be_visible()
    slider(page, "Sheen").click()
    expect(page.get_by_text("Your own attributes need ratings")).to_be_visible()
