import re

from playwright.sync_api import expect

from tests.browser.actions import PHONE, add_textures, button
from texsense.web.routes.pages import PAGES

UNNAMED_CONTROL = re.compile(r'- (button|link|slider|\w+box|radio)\b(?! ["/])')


def test_an_empty_library_says_what_to_do_and_then_fills_by_itself(page, server):
    page.goto("/")
    expect(page.get_by_role("link", name="Add textures")).to_be_visible()
    add_textures(server, "late", [f"{'long_label' * 8}/{'long_name' * 12}.png"])
    expect(page.locator(".tile")).to_have_count(1)
    expect(page.get_by_label("Label").locator("option")).to_have_count(2)


def test_pages_fit_a_phone_and_name_their_controls(new_page):
    page = new_page(**PHONE)
    for path in PAGES:
        page.goto(path)
        expect(page.locator("#content")).to_be_visible()
        expect(page.locator(".loading")).to_have_count(0)
        expect(page.locator(".masthead [aria-current=page]")).to_have_attribute("href", path)
        overflowing = page.locator("html, #content, .masthead nav").evaluate_all(
            "all => all.filter(box => box.scrollWidth > Math.min(box.clientWidth, 360)).length"
        )
        assert overflowing == 0, path
        assert not UNNAMED_CONTROL.search(page.locator("body").aria_snapshot()), path


def test_every_page_is_in_reach_by_keyboard_on_a_phone_and_in_sight_on_a_desktop(new_page):
    page = new_page()
    page.goto("/docs")
    links = page.get_by_role("navigation", name="Pages").get_by_role("link")
    expect(links).to_have_count(len(PAGES))
    page.set_viewport_size(PHONE["viewport"])
    expect(links).to_have_count(0)
    button(page, "Research").press("Enter")
    expect(links).to_have_text(["Studies", "Agreement", "Evaluate"])
    page.keyboard.press("Escape")
    expect(links).to_have_count(0)
    button(page, "Textures").press("Enter")
    for key in ("Tab", "Tab", "Tab", "Enter"):
        page.keyboard.press(key)
    expect(page).to_have_url("/library")


def test_signing_in_with_the_token_and_out_again(new_page, server):
    page = new_page(signed_in=False)
    page.goto("/add")
    page.get_by_label("Token").fill("wrong")
    page.keyboard.press("Enter")
    expect(page.get_by_role("alert")).to_be_visible()
    page.get_by_label("Token").fill(f"{server.url}/signin?token={server.token}")
    page.keyboard.press("Enter")
    expect(button(page, "Choose a folder")).to_be_visible()
    button(page, "Sign out").click()
    expect(page.get_by_role("heading", name="Sign in to Texsense")).to_be_visible()


def test_a_page_opens_by_itself_once_the_server_answers(page):
    page.route("**/session", lambda route: route.abort(), times=1)
    page.goto("/docs")
    expect(page.get_by_role("alert")).to_contain_text("not answering")
    expect(page.get_by_role("heading", name="HTTP API")).to_be_visible()


def test_the_reference_lists_every_route_with_its_parameters(page, server):
    paths = server.client.get("/openapi.json").json()["paths"]
    routes = [f"{method.upper()}{path}" for path in paths for method in paths[path]]
    page.goto("/docs")
    expect(page.locator(".route")).to_have_count(len(routes))
    shown = page.locator(".route summary").evaluate_all(
        "nodes => nodes.map(node => node.children[0].textContent + node.children[1].textContent)"
    )
    assert sorted(shown) == sorted(routes)
    page.locator("summary", has_text="GET/retrieve").click()
    expect(page.get_by_role("rowheader", name="offset")).to_be_visible()
