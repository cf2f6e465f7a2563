import pytest
from playwright.sync_api import expect

from tests.browser.actions import HOSTILE, add_textures, as_file, button, choose, paste
from tests.support import image_bytes, run_cli

TINY_RECIPE = """
[descriptor]
backbone = "test_vit"
layers = [1, 2]
size = 160
"""


@pytest.fixture(scope="module", autouse=True)
def labelled(server):
    names = [f"{label}/{number}.png" for label in ("felt", "silk") for number in range(4)]
    add_textures(server, "cloth", names)


@pytest.fixture(scope="module")
def model(library_folder, tmp_path_factory):
    import timm
    import torch
    from safetensors.torch import save_file

    folder = tmp_path_factory.mktemp("recipe")
    torch.manual_seed(0)
    save_file(timm.create_model("test_vit").state_dict(), folder / "tiny.safetensors")
    (folder / "tiny.toml").write_text(TINY_RECIPE)
    method = ["--recipe", folder / "tiny.toml", "--weights", folder / "tiny.safetensors"]
    run_cli(library_folder, "train", "--collection", "cloth", "--name", "tiny", *method)


def test_training_without_weights_says_why_and_still_does_after_a_reload(page):
    page.goto("/identify")
    page.get_by_label("Model name").fill("offline")
    button(page, "Start training").click()
    expect(page.get_by_role("progressbar")).to_be_visible()
    expect(page.get_by_role("alert")).to_contain_text("weights", timeout=90_000)
    page.reload()
    expect(page.locator("#training")).to_contain_text("The model offline could not be trained.")


@pytest.mark.usefixtures("model")
def test_chosen_and_pasted_images_show_the_probabilities_of_the_api(page, server):
    def expect_answer(card, image):
        answer = server.client.post("/classify", files={"file": ("a.png", image)}).json()
        ranked = sorted(answer["probabilities"].items(), key=lambda pair: -pair[1])
        expect(card.get_by_role("heading")).to_have_text(answer["label"])
        expect(card.get_by_role("listitem")).to_have_text([f"{n}{p:.1%}" for n, p in ranked])
        expect(card).to_contain_text(f"tiny · {answer['model']['backbone']}")

    page.goto("/identify")
    expect(page.locator("#model-card")).to_contain_text("test_vit")
    files = [as_file(f"{HOSTILE}.png", image_bytes(0)), as_file("broken.png", b"broken")]
    choose(page, "Choose images", files)
    cards = page.locator(".answer")
    expect_answer(cards.first, image_bytes(0))
    expect(cards.first).to_contain_text(f"{HOSTILE}.png")
    expect(cards.last.get_by_role("alert")).to_be_visible()

    paste(page, image_bytes(7))
    expect(cards).to_have_count(1)
    expect_answer(cards.first, image_bytes(7))


@pytest.mark.usefixtures("model")
def test_a_version_that_is_not_served_can_be_switched_to(page):
    """The job is a stand-in, since the page's own recipes need weights."""
    result = {"name": "tiny", "version": 1, "served": False}
    job = {"id": "1", "title": "Training", "status": "done", "result": result}
    page.route(
        "**/models",
        lambda route: (
            route.fulfill(json=job) if route.request.method == "POST" else route.continue_()
        ),
    )
    page.goto("/identify")
    page.get_by_label("Model name").fill("tiny")
    button(page, "Start training").click()
    with page.expect_response("**/models/tiny/served") as switched:
        button(page, "Use version 1").click()
    assert switched.value.json()["version"] == 1
    expect(page.get_by_text("Version 1 of tiny answers now.")).to_be_visible()
