"""Words, examples, ranges, colours and two groups, on the search page."""

import re
from urllib.parse import parse_qsl

import pytest
from playwright.sync_api import expect

from tests.browser.actions import (
    add_ratings,
    add_textures,
    as_file,
    button,
    choose,
    drop,
    expect_ranking,
    expect_tiles,
    paste,
    ranking,
    search_of,
    slider,
)
from tests.support import image_bytes

RATINGS = """rater,group,image,contrast
r1,art,0.png,9
r2,non-art,0.png,1
"""


@pytest.fixture(scope="module", autouse=True)
def textures(server):
    add_textures(server, "samples", [f"{number}.png" for number in range(16)])
    add_ratings(server, RATINGS)


def say(page, words):
    page.get_by_label("Describe it in words").fill(words)
    page.keyboard.press("Enter")


def expect_search(page, query):
    expect(page).to_have_url(re.compile(rf"\?{re.escape(query)}$"))


def values_of(page):
    pairs = parse_qsl(search_of(page))
    return {name: float(value) for name, value in pairs if name not in ("example", "descriptor")}


def test_words_set_the_sliders_and_comparatives_go_on_from_them(page, server):
    page.goto("/?words=very regular, zorpy&contrast=3")
    expect_search(page, "contrast=3&regularity=9")
    expect(page.locator("#asked")).to_contain_text("“zorpy”")
    say(page, "less regular, more contrast, fine, blue")
    expect_search(page, "contrast=5&regularity=7&coarseness=8&colour=blue")
    expect(page.locator("#asked")).to_be_empty()
    say(page, "slightly irregular, extremely bold, a bit coarser")
    expect_search(page, "contrast=9&regularity=4&coarseness=7.33&colour=blue")
    say(page, "fine, coarse")
    expect(page.get_by_role("alert")).to_contain_text("opposite ends")
    button(page, "Vocabulary").click()
    button(page, "grainy").click()
    expect(slider(page, "Granularity")).to_have_value("8")

    example = ranking(server, "")[0]["id"]
    page.goto(f"/?group=art&contrast=3&weight.contrast=2&max.roughness=8&colour=red&like={example}")
    say(page, "fine")
    expect_search(page, "group=art&coarseness=8")
    say(page, "more regular")
    expect_search(page, "group=art&coarseness=8&regularity=7")
    say(page, "zorpy")
    expect(page.locator("#asked")).to_contain_text("“zorpy”")
    assert search_of(page) == "group=art&coarseness=8&regularity=7"


def test_an_image_sets_the_sliders_or_finds_what_looks_like_it(page, server, tmp_path):
    def posted(path, seed, **params):
        files = {"file": ("a.png", image_bytes(seed))}
        return server.client.post(path, params=params, files=files).json()

    def expect_sliders(name, seed):
        expect(page.locator("#example")).to_contain_text(f"Like {name}")
        assert values_of(page) == pytest.approx(posted("/estimates", seed)["values"], abs=0.006)

    (tmp_path / "dropped.png").write_bytes(image_bytes(3))
    page.goto("/")
    drop(page, "#content", tmp_path / "dropped.png")
    expect_sliders("dropped.png", 3)
    choose(page, "Image", as_file("broken.png", b"broken"))
    expect(page.get_by_role("alert")).to_be_visible()
    paste(page, image_bytes(50))
    expect_sliders("image.png", 50)

    page.get_by_label("Match by").select_option("colour")
    expect_tiles(page, posted("/similar", 50, descriptor="colour", k=48)["results"])
    page.reload()
    expect(page.get_by_role("alert")).to_contain_text("does not carry the image")


def test_likeness_to_a_texture_ends_when_a_slider_is_touched(page, server):
    example = ranking(server, "")[2]["id"]
    page.goto(f"/?like={example}")
    page.get_by_label("Match by").select_option("measures")
    expect_tiles(page, server.client.get(f"/similar?id={example}&k=48").json()["results"])

    descriptors = server.client.get("/descriptors").json()["items"]
    unready = next(each["name"] for each in descriptors if not each["ready"])
    page.get_by_label("Match by").select_option(unready)
    expect(button(page, "Index the library")).to_be_visible()
    slider(page, "Contrast").press("End")
    expect(button(page, "Index the library")).to_be_hidden()
    expect_ranking(page, server, search_of(page).replace(f"example={example}&", ""))


def test_sliders_show_the_library_and_ranges_and_colours_narrow_it(page, server):
    scale = server.client.get("/scales").json()["attributes"]["contrast"]
    page.goto("/")
    bars = page.locator(".histogram").first.locator("i")
    expect(bars).to_have_count(16)
    heights = bars.evaluate_all("bars => bars.map(bar => +bar.style.getPropertyValue('--height'))")
    assert heights == pytest.approx([n / max(scale["histogram"]) for n in scale["histogram"]])
    slider(page, "Contrast").hover()
    images = page.locator(".scale-examples img")
    sources = images.evaluate_all("images => images.map(image => image.getAttribute('src'))")
    assert sources == [example["thumbnail_url"] for example in scale["examples"]]

    button(page, "Ranges").click()
    page.get_by_label("Highest Contrast").fill("5")
    expect_ranking(page, server, "max.contrast=5")
    page.get_by_label("Lowest Contrast").press("End")
    assert search_of(page) == "max.contrast=5&min.contrast=4.5"
    page.get_by_role("button", name="Remove the range").click()
    colour = ranking(server, "")[0]["colours"][0]
    button(page, "Colour: any").click()
    page.get_by_role("checkbox", name=colour).check()
    assert search_of(page) == f"colour={colour}"
    expect_ranking(page, server, search_of(page))


def test_the_costliest_slider_of_a_far_search_can_be_released(page):
    page.goto("/?group=art&contrast=9&repetitiveness=9&regularity=1&randomness=1")
    expect(page.locator("#fit")).to_contain_text("Nothing here is close.")
    name = re.search(r"close\. (\w+) costs the most", page.locator("#fit").inner_text())[1]
    button(page, f"Release {name}").click()
    expect(page.locator(".slider.on")).to_have_count(3)
    assert name.lower() not in search_of(page)


def test_two_groups_stand_side_by_side(page, server):
    page.goto("/?group=art&contrast=9")
    page.get_by_label("Compare with").select_option("non-art")
    page.reload()
    theirs = ranking(server, "group=non-art&contrast=9")
    assert theirs[-1]["name"] == ranking(server, "group=art&contrast=9")[0]["name"] == "0.png"
    expect_ranking(page, server, "group=art&contrast=9")
    expect_tiles(page.locator("#other-tiles"), theirs)
    page.locator("#other-tiles .tile").last.click()
    dialog = page.get_by_role("dialog")
    expect(dialog.locator(".profile-value").first).to_have_text("1 rater · 9.0")
    dialog.get_by_label("Non-art").check()
    expect(dialog.locator(".profile-value").first).to_have_text("1 rater · 1.0")
