import re
from urllib.parse import quote

import pytest
from playwright.sync_api import expect

from tests.browser.actions import HOSTILE, as_file, button, choose, paste, textures_in
from tests.support import finished_job, image_bytes
from tests.workflows.stripes import HALF_AND_HALF, LESSONS, NOISE, SCANS

GREEN_AT_THE_SIDES = """canvas => [0, canvas.width - 1].map(
    x => canvas.getContext("2d").getImageData(x, canvas.height / 2, 1, 1).data[1])"""


@pytest.fixture(scope="module", autouse=True)
def grain(server):
    for collection, images in {"lessons": LESSONS, "scans": SCANS}.items():
        files = [("file", pair) for pair in images.items()]
        job = server.client.post("/textures", params={"collection": collection}, files=files)
        finished_job(server.client, job.json())
    order = {"name": "grain", "collection": "lessons", "recipe": "glcm"}
    trained = finished_job(server.client, server.client.post("/models", json=order).json())
    assert trained["status"] == "done"


def test_training_without_weights_says_why_and_still_does_after_a_reload(page):
    page.goto("/identify")
    page.get_by_label("Model name").fill("offline")
    button(page, "Start training").click()
    expect(page.get_by_role("progressbar")).to_be_visible()
    expect(page.get_by_role("alert")).to_contain_text("weights", timeout=90_000)
    page.reload()
    expect(page.locator("#training")).to_contain_text("The model offline could not be trained.")


def test_chosen_and_pasted_images_show_the_probabilities_of_the_api(page, server):
    def expect_answer(card, image):
        answer = server.client.post(
            "/classify?model=grain", files={"file": ("a.png", image)}
        ).json()
        ranked = sorted(answer["probabilities"].items(), key=lambda pair: -pair[1])
        heading = "Unfamiliar" if answer["unfamiliar"] else answer["label"]
        expect(card.get_by_role("heading")).to_have_text(heading)
        expect(card.get_by_role("listitem")).to_have_text([f"{n}{p:.1%}" for n, p in ranked])
        expect(card).to_contain_text("grain, version 1")

    def with_weights(route):
        cards = route.fetch().json()
        cards["items"][0]["weights"] = [{"backbone": "vit", "local": True, "licence": "mit"}]
        route.fulfill(json=cards)

    page.route("**/models/grain/versions", with_weights, times=1)
    page.goto("/identify")
    expect(page.locator("#model-card")).to_contain_text("Weightsvit, from a fileLicencemit")
    files = [as_file(f"{HOSTILE}.png", image_bytes(0)), as_file("broken.png", b"broken")]
    choose(page, "Choose images", files)
    cards = page.locator(".answer")
    expect_answer(cards.first, image_bytes(0))
    expect(cards.first).to_contain_text(f"{HOSTILE}.png")
    expect(cards.last.get_by_role("alert")).to_be_visible()

    paste(page, image_bytes(7))
    expect(cards).to_have_count(1)
    expect_answer(cards.first, image_bytes(7))


def test_a_model_is_trained_explained_exported_imported_switched_and_deleted(page, server):
    def served():
        cards = server.client.get(f"/models/{quote(HOSTILE, safe='')}/versions").json()["items"]
        return {card["version"]: card["served"] for card in cards}

    page.goto("/identify")
    recipe = page.get_by_label("Recipe")
    expect(recipe.locator("optgroup").first).to_be_attached()
    names = recipe.locator("optgroup option").evaluate_all("all => all.map(each => each.value)")
    listed = server.client.get("/recipes").json()["items"]
    assert sorted(names) == sorted(each["name"] for each in listed)
    page.get_by_label("Collection").select_option("lessons")
    page.get_by_label("Model name").fill(HOSTILE)
    recipe.select_option("glcm")
    expect(page.locator("#recipe-note")).to_contain_text("works offline")
    button(page, "Start training").click()
    expect(page.get_by_text(f"The model {HOSTILE} is ready.")).to_be_visible(timeout=180_000)
    expect(page.locator("#model-card")).to_contain_text("100.0% right on 16 held-out images")

    choose(page, "Choose images", [as_file("half.png", HALF_AND_HALF), as_file("n.png", NOISE)])
    half, noise = page.locator(".answer").all()
    expect(noise.get_by_role("heading")).to_have_text("Unfamiliar")
    button(half, "Heat map").click()
    for label, side in (("across", "left"), ("down", "right")):
        half.get_by_label("Label to explain").select_option(label)
        expect(half).to_contain_text(f"look like {label} to the model")
        expect(half).to_contain_text(re.compile(f"Most at the (top |bottom )?{side}"))
        left, right = half.locator("canvas").evaluate(GREEN_AT_THE_SIDES)
        assert (left > right) == (side == "left")

    with page.expect_download() as download:
        page.get_by_role("link", name="Export").click()
    choose(page, "Choose a model file", download.value.path())
    expect(half).to_contain_text(f"{HOSTILE}, version 2")
    assert served() == {1: True, 2: False}
    button(page, "Serve this version").click()
    expect(button(page, "Delete model")).to_be_visible()
    page.get_by_label("Version", exact=True).select_option("1")
    button(page, "Delete version").click()
    button(page, "Delete").click()
    expect(page.locator("#version-choice option")).to_have_text(
        ["Version 2 · glcm · 100% · served"]
    )
    assert served() == {2: True}
    button(page, "Delete model").click()
    button(page, "Delete").click()
    expect(page.locator("#model-choice")).not_to_contain_text(HOSTILE)


def test_predicted_labels_are_marked_everywhere_and_can_be_accepted_or_cleared(page, server):
    page.goto("/library?collection=scans")
    button(page, "Predict labels").click()
    page.get_by_role("dialog").get_by_label("Model").select_option(label="grain, version 1")
    button(page, "Predict").click()
    expect(page.locator("#activity")).to_contain_text("scans: 4 labels predicted")
    expect(page.locator("#activity")).to_contain_text("1 unfamiliar")

    page.goto("/?collection=scans&contrast=5")
    page.get_by_label("Label", exact=True).select_option(label="down (predicted)")
    expect(page.locator("#tiles .tile")).to_have_count(2)
    expect(page.locator("#tiles .tile em")).to_have_text(["Predicted: down"] * 2)
    page.locator("#tiles .tile").first.click()
    expect(page.get_by_role("dialog")).to_contain_text("says version 1 of the model grain")

    page.goto("/library?collection=scans")
    page.get_by_label("Predicted only").check()
    expect(page.locator(".tile-name")).to_have_text(["a", "b", "c", "d"])
    page.locator(".tile").first.click()
    button(page, "Accept").click()
    expect(page.get_by_role("dialog")).to_contain_text("Labelled across.")
    page.keyboard.press("Escape")
    expect(page.get_by_role("dialog")).to_have_count(0)
    page.get_by_label("Label", exact=True).select_option("down")
    button(page, "Accept predictions").click()
    button(page.get_by_role("dialog", name="Accept 2 predicted labels?"), "Accept").click()
    expect(page.locator("#activity")).to_contain_text("Accepted 2 labels.")
    page.get_by_label("Label", exact=True).select_option("")
    button(page, "Clear predictions").click()
    button(page.get_by_role("dialog", name="Clear 1 predicted label?"), "Clear").click()
    expect(page.locator("#activity")).to_contain_text("Cleared 1 predicted label.")
    left = [(each["label"], each["predicted"]) for each in textures_in(server, "scans")]
    assert left == [(label, None) for label in ("across", None, "down", "down", None)]
