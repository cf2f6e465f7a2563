import re
from urllib.parse import parse_qs, urlsplit

import pytest
from playwright.sync_api import expect

from tests.browser.actions import (
    PHONE,
    add_ratings,
    add_textures,
    button,
    expect_ranking,
    ranking,
    search_of,
    slider,
)

RATINGS = """rater,group,image,contrast,roughness
r1,art,wood-0.png,9,2
r2,art,wood-0.png,7,3
r1,art,wood-1.png,2,8
r1,non-art,stone-0.png,5,5
"""


@pytest.fixture(scope="module", autouse=True)
def textures(server):
    names = [f"{label}/{label}-{number}.png" for label in ("wood", "stone") for number in range(55)]
    add_textures(server, "samples", names)
    add_ratings(server, RATINGS)


def tab_to(page, selector):
    for _ in range(40):
        page.keyboard.press("Tab")
        if page.evaluate("selector => document.activeElement.matches(selector)", selector):
            return
    pytest.fail(f"Tab never reached {selector}")


def swipe(page, name, *, right, down):
    slider(page, name).scroll_into_view_if_needed()
    box = slider(page, name).bounding_box()
    x, y = box["x"] + 30, box["y"] + box["height"] / 2
    devtools = page.context.new_cdp_session(page)
    for step in range(11):
        kind = "touchMove" if step else "touchStart"
        point = {"x": x + right * step / 10, "y": y + down * step / 10}
        devtools.send("Input.dispatchTouchEvent", {"type": kind, "touchPoints": [point]})
    page.wait_for_timeout(150)  # a finger that rests before it lifts starts no fling
    devtools.send("Input.dispatchTouchEvent", {"type": "touchEnd", "touchPoints": []})


def grab(page, name):
    """Presses the thumb of a slider that is off, and returns a function that drags it."""
    box = slider(page, name).bounding_box()

    def drag(share, steps=1):
        page.mouse.move(box["x"] + box["width"] * share, box["y"] + box["height"] / 2, steps=steps)

    drag(0.5)
    page.mouse.down()
    return drag


def test_twelve_sliders_with_their_poles_fit_a_laptop_and_start_off(new_page, server):
    page = new_page(viewport={"width": 1366, "height": 657})
    page.goto("/")
    attributes = server.client.get("/attributes").json()["items"]
    assert len(attributes) == 12
    poles = [attribute[end] for attribute in attributes for end in ("low", "high")]
    expect(page.locator(".poles span")).to_have_text(poles)
    expect(page.locator(".slider-value")).to_have_text(["off"] * 12)
    expect(page.get_by_role("slider").last).to_be_in_viewport(ratio=1)


def test_a_click_on_the_thumb_turns_a_slider_on_and_its_button_turns_it_off(page, server):
    page.goto("/")
    slider(page, "Contrast").click()
    page.get_by_label("Weight of Contrast").select_option("2")
    slider(page, "Regularity").click()
    assert search_of(page) == "contrast=5&weight.contrast=2&regularity=5"
    expect_ranking(page, server, search_of(page))
    button(page, "Turn off Contrast").click()
    assert search_of(page) == "regularity=5"
    expect_ranking(page, server, "regularity=5")


def test_the_grid_follows_a_drag_with_the_same_tiles_and_one_history_step(new_page, server):
    page = new_page(reduced_motion="no-preference")
    page.goto("/?label=wood")
    expect_ranking(page, server, "label=wood")
    steps = page.evaluate("history.length")
    first_tiles = page.evaluate_handle("[...document.querySelectorAll('.tile')]")
    grab(page, "Contrast")(1, steps=15)
    expect_ranking(page, server, "label=wood&contrast=9")
    page.mouse.up()
    assert search_of(page) == "label=wood&contrast=9"
    assert page.evaluate("history.length") == steps + 1
    assert first_tiles.evaluate("tiles => tiles.filter(tile => tile.isConnected).length") >= 41


def test_a_delayed_answer_holds_back_further_requests_and_is_never_shown(page, server):
    page.goto("/")
    expect_ranking(page, server, "")
    held = []
    page.route(re.compile(r"/retrieve\?contrast"), lambda route: held.append(route))
    with page.expect_request(re.compile(r"contrast=1&")):
        slider(page, "Contrast").press("Home")
    slider(page, "Contrast").press("ArrowRight")
    slider(page, "Contrast").press("End")
    page.wait_for_timeout(600)
    assert [parse_qs(urlsplit(route.request.url).query)["contrast"] for route in held] == [["1"]]

    with page.expect_request(re.compile(r"contrast=9&")):
        held[0].continue_()
    expect_ranking(page, server, "")
    held[1].continue_()
    expect_ranking(page, server, "contrast=9")


def test_the_address_restores_the_search_through_reload_back_and_forward(page, server):
    start = "group=art&roughness=rough&contrast=7.25&weight.contrast=3&label=wood&source=rated"
    page.goto(f"/?{start}")
    expect_ranking(page, server, start)
    expect(slider(page, "Roughness")).to_have_value("1")
    expect(page.get_by_label("Weight of Contrast")).to_have_value("3")
    expect(page.get_by_label("Rated only")).to_be_checked()
    expect(page.locator(".filters input[value=art]")).to_be_checked()

    button(page, "Reset").click()
    button(page, "Bold stripes").click()
    example = search_of(page)
    page.reload()
    expect_ranking(page, server, example)
    page.go_back()
    expect(page.locator(".slider.on")).to_have_count(0)
    page.go_back()
    expect_ranking(page, server, start)
    page.go_forward()
    expect_ranking(page, server, "")


def test_hits_show_their_distance_and_whether_they_were_rated(page, server):
    page.goto("/?contrast=8")
    hits = ranking(server, "contrast=8")
    assert {hit["estimated"] for hit in hits} == {True, False}
    lines = [
        f"{'estimated' if hit['estimated'] else 'rated'} distance {hit['distance']:.2f}"
        for hit in hits
    ]
    expect(page.locator(".tiles > :nth-child(-n + 48) .tile-details:not(.predicted)")).to_have_text(
        lines
    )


def test_a_misspelt_attribute_is_named_and_can_be_dropped(page, server):
    page.goto("/?contrst=8&regularity=2")
    expect(page.get_by_role("alert")).to_contain_text("contrst")
    button(page, "Search without contrst").click()
    expect_ranking(page, server, "regularity=2")


def test_scrolling_loads_every_result_once(page, server):
    page.goto("/?contrast=3")
    for shown in (48, 96):
        page.locator(".tile").nth(shown - 1).scroll_into_view_if_needed()
    expect_ranking(page, server, "contrast=3", k=110)
    expect(button(page, "Show more")).to_be_hidden()


def test_the_dialog_sets_the_profile_against_the_search_and_finds_more_like_it(page, server):
    page.goto("/?group=art&source=rated&contrast=9")
    page.get_by_role("link", name="wood-0").click()
    page.reload()
    dialog = page.get_by_role("dialog", name="wood/wood-0.png")
    expect(dialog.locator(".profile-value")).to_have_text(["2 raters · 8.0", "2 raters · 2.5"])
    expect(dialog.locator(".profile-name")).to_have_text(["Contrast wanted 9.0", "Roughness"])
    dialog.get_by_label("4 × 4").check()  # noqa: RUF001
    expect(dialog.locator(".surface")).to_have_css("background-size", re.compile("^25%"))
    with page.expect_download() as download:
        dialog.get_by_role("link", name="Download").click()
    assert download.value.suggested_filename == "wood-0.png"

    button(dialog, "More like this").click()
    expect(dialog).to_be_hidden()
    wood_id = ranking(server, "group=art&source=rated&contrast=9")[0]["id"]
    assert search_of(page) == f"group=art&source=rated&contrast=8&roughness=2.5&example={wood_id}"
    page.go_back()
    expect(dialog).to_be_visible()


def test_the_keyboard_alone_sets_a_search_and_opens_a_texture(page, server):
    page.goto("/")
    expect(slider(page, "Contrast")).to_be_visible()
    tab_to(page, "[type=range]")
    assert search_of(page) == ""
    for key in ("ArrowRight", "ArrowRight", "Tab", "Tab", "Tab", "Enter"):
        page.keyboard.press(key)
    assert search_of(page) == "contrast=6&repetitiveness=5"
    page.keyboard.press("Delete")
    expect_ranking(page, server, "contrast=6")

    first = page.locator(".tile").first
    tab_to(page, ".tile")
    page.keyboard.press("Enter")
    expect(page.locator(".profile-name").first).to_contain_text("wanted 6.0")
    page.keyboard.press("Escape")
    expect(first).to_be_focused()
    expect(page).to_have_url(re.compile(r"\?contrast=6$"))


def test_on_a_phone_a_swipe_sets_nothing_and_results_stay_in_view(new_page, server):
    page = new_page(**PHONE)
    page.goto("/")
    swipe(page, "Repetitiveness", right=0, down=-100)
    assert page.locator("#sliders").evaluate("panel => panel.scrollTop") > 0
    expect(slider(page, "Repetitiveness")).to_have_value("5")
    swipe(page, "Granularity", right=300, down=0)
    assert search_of(page) == "granularity=9"
    button(page, "Reset").tap()
    slider(page, "Homogeneity").tap()
    assert search_of(page) == "homogeneity=5"
    expect_ranking(page, server, "homogeneity=5")
    expect(slider(page, "Homogeneity")).to_be_in_viewport(ratio=1)
    expect(page.locator(".tile").nth(2)).to_be_in_viewport(ratio=1)


def test_the_page_says_when_the_server_is_away_and_recovers_by_itself(page, server):
    page.goto("/")
    expect_ranking(page, server, "")
    page.route("**/retrieve?*", lambda route: route.abort())
    slider(page, "Contrast").press("End")
    expect(page.get_by_role("alert")).to_contain_text("not answering")
    page.unroute_all()
    expect_ranking(page, server, "contrast=9")
    expect(page.get_by_role("alert")).to_be_hidden()
