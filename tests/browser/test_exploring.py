"""The map, the trust page and corrections."""

import re

import pytest
from playwright.sync_api import expect

from tests.browser.actions import PHONE, add_ratings, add_textures, button, ranking, slider
from tests.support import wait_for

OWN_GROUP = "corrections-by-me"


@pytest.fixture(scope="module", autouse=True)
def textures(server):
    """A simulated rater sees contrast a little lower than the prior does, in half the library."""
    add_textures(server, "samples", [f"{number}.png" for number in range(40)])
    rows = [
        f"r1,art,{hit['name']},{max(1, round(hit['values']['contrast'] - 1))}"
        for hit in ranking(server, "", k=20)
    ]
    add_ratings(server, "\n".join(["rater,group,image,contrast", *rows]))


def contrast_trust(server):
    def checked():
        trust = server.client.get("/estimates/trust?group=art").json()
        return not trust["refitting"] and trust["attributes"][0]

    return wait_for(checked)


def rated_values(server, group, texture_id):
    params = {"group": group, "source": "rated", "id": texture_id}
    items = server.client.get("/vectors", params=params).json()["items"]
    return items[0]["values"] if items else {}


def view_of(page):
    script = "plane => ['x', 'y', 'zoom'].map(name => +plane.style.getPropertyValue(`--${name}`))"
    return page.locator("#plane").evaluate(script)


def test_the_map_places_textures_along_named_axes_and_opens_them(page, server):
    contrast_trust(server)  # a refit moves the axes
    whole = server.client.get("/map").json()
    poles = {each["key"]: each for each in server.client.get("/attributes").json()["items"]}
    page.goto("/explore")
    for axis, end in zip(whole["axes"], ("#right", "#top"), strict=True):
        key, weight = max(axis["loadings"].items(), key=lambda pair: abs(pair[1]))
        expect(page.locator(end)).to_have_text(
            re.compile(f"^{poles[key]['high' if weight > 0 else 'low']} ·")
        )
    frame = page.locator("#frame").bounding_box()
    first = page.locator("#plane a").first
    name, box = first.get_attribute("title"), first.bounding_box()
    place = next(item for item in whole["items"] if item["name"] == name)
    x, y = frame["x"] + place["x"] * frame["width"], frame["y"] + (1 - place["y"]) * frame["height"]
    assert box["x"] - 2 <= x <= box["x"] + box["width"] + 2
    assert box["y"] - 2 <= y <= box["y"] + box["height"] + 2

    first.hover()
    page.mouse.wheel(0, -300)
    expect(page).to_have_url(re.compile(r"_2\.00$"))
    expect(page.get_by_title(name, exact=True)).to_be_in_viewport()
    page.locator("#frame").press("0")
    for key in ("+", "ArrowRight"):
        page.keyboard.press(key)
    assert view_of(page) == pytest.approx([0.6, 0.5, 2])
    y = frame["y"] + frame["height"] / 2
    page.mouse.move(frame["x"] + frame["width"] * 0.3, y)
    page.mouse.down()
    page.mouse.move(frame["x"] + frame["width"] * 0.7, y, steps=3)
    page.mouse.up()
    assert view_of(page) == pytest.approx([0.4, 0.5, 2], abs=0.005)
    assert page.evaluate("location.hash") == ""
    button(page, "Show the whole map").click()
    page.locator("#plane a").first.click()
    button(page, "More like this").click()
    expect(page.locator(".slider.on")).to_have_count(12)


def test_a_pinch_zooms_the_map_and_splits_its_cells(new_page):
    page = new_page(**PHONE)
    page.goto("/explore")
    expect(page.locator("#count")).to_contain_text("of 40 textures")
    at_first = page.locator("#plane a").evaluate_all("tiles => tiles.map(tile => tile.title)")
    devtools = page.context.new_cdp_session(page)
    for kind, reach in (("touchStart", 40), ("touchMove", 60), ("touchMove", 80)):
        points = [{"x": 180 + side * reach, "y": 400} for side in (-1, 1)]
        devtools.send("Input.dispatchTouchEvent", {"type": kind, "touchPoints": points})
    devtools.send("Input.dispatchTouchEvent", {"type": "touchEnd", "touchPoints": []})
    expect(page).to_have_url(re.compile(r"_2\.00$"))
    revealed = "#plane a" + "".join(f':not([title="{name}"])' for name in at_first)
    expect(page.locator(revealed).first).to_be_attached()


def test_a_visitor_sees_the_figures_and_intervals_but_cannot_correct(new_page, server):
    trust = contrast_trust(server)
    page = new_page(signed_in=False)
    page.goto("/trust?group=art")
    row = page.locator(".verdicts > li").first
    for text in (trust["verdict"].title(), trust["reason"], f"{trust['correlation']:.2f}"):
        expect(row).to_contain_text(text)
    expect(page.locator("#suggestions")).to_contain_text("Sign in")

    unrated = ranking(server, "group=art")[-1]
    low, high = unrated["intervals"]["contrast"]
    page.goto(f"/?group=art#texture={unrated['id']}")
    expect(page.locator(".profile-value").first).to_contain_text(f"{low:.1f}\u2013{high:.1f}")
    expect(button(page, "Correct")).to_have_count(0)


def test_a_correction_goes_into_a_personal_group_and_can_be_withdrawn(page, server):
    texture_id = ranking(server, "")[-1]["id"]
    page.goto(f"/#texture={texture_id}")
    dialog = page.get_by_role("dialog")
    button(dialog, "Correct").click()
    slider(dialog, "Contrast").press("End")
    slider(dialog, "Roughness").press("Home")
    button(dialog, "Save").click()
    expect(dialog.get_by_role("status")).to_contain_text("your own group")
    expect(dialog.locator(".profile-value").first).to_have_text("1 rater · 9.0")
    expect(page.locator(f".filters input[value={OWN_GROUP}]")).to_be_attached()
    assert rated_values(server, OWN_GROUP, texture_id) == {"contrast": 9, "roughness": 1}
    assert rated_values(server, "all", texture_id) == {}

    button(dialog, "Correct").click()
    button(dialog, "Withdraw Contrast").click()
    button(dialog, "Save").click()
    expect(dialog.get_by_role("status")).to_contain_text("your own group")
    assert rated_values(server, OWN_GROUP, texture_id) == {"roughness": 1}


def test_each_name_has_its_own_corrections_and_is_remembered(page, server):
    texture_id = ranking(server, "")[-2]["id"]
    page.goto(f"/#texture={texture_id}")
    dialog = page.get_by_role("dialog")
    name = dialog.get_by_label("Your name")
    button(dialog, "Correct").click()
    name.fill("Zoë B.")
    slider(dialog, "Contrast").press("End")
    button(dialog, "Save").click()
    expect(dialog.get_by_role("status")).to_contain_text("Corrections by Zoë B.")

    page.reload()
    button(dialog, "Correct").click()
    expect(name).to_have_value("Zoë B.")
    expect(dialog.locator(".slider.on")).to_have_count(1)
    name.fill("Kim")
    expect(dialog.locator(".slider.on")).to_have_count(0)
    slider(dialog, "Contrast").press("End")
    button(dialog, "Save").click()
    expect(dialog.get_by_role("status")).to_contain_text("Corrections by Kim")
    for group in ("corrections-by-zoë-b", "corrections-by-kim"):
        assert rated_values(server, group, texture_id) == {"contrast": 9}


def test_a_suggestion_opens_in_the_form_and_leads_to_the_next(page, server):
    page.goto("/trust")
    first = page.locator(".tile").first
    texture_id = first.get_attribute("href").removeprefix("#texture=")
    first.click()
    slider(page, "Regularity").press("End")
    button(page, "Save and next").click()
    expect(page).to_have_url(re.compile(rf"#texture=(?!{texture_id}$)"))
    expect(button(page, "Skip")).to_be_visible()
    assert rated_values(server, OWN_GROUP, texture_id) == {"regularity": 9}
    expect(page.locator(f'.tile[href="#texture={texture_id}"]')).to_have_count(0)
