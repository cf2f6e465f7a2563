from zipfile import ZipFile

import pytest
from playwright.sync_api import expect

from tests.browser.actions import HOSTILE, button, ranking
from tests.browser.workerless import library, server  # noqa: F401
from tests.support import InlineJob, import_path, write_images
from texsense.workflows.estimating import run_estimate

PLAIN = [f"plain{number}.png" for number in range(6)]
MAPS = ["oak_color.png", "oak_normal.png"]


@pytest.fixture(scope="module")
def folder(library, tmp_path_factory):  # noqa: F811
    written = write_images(tmp_path_factory.mktemp("drive"), PLAIN + MAPS)
    import_path(library, written)
    run_estimate(library, InlineJob())
    return written


@pytest.fixture
def visitor(kept_page, server, folder):  # noqa: F811
    for each in server.client.get("/shortlists").json()["items"]:
        server.client.delete(f"/shortlists/{each['id']}")
    kept_page.context.clear_cookies()
    kept_page.goto("/static/icon.svg")
    kept_page.evaluate("localStorage.clear()")
    return kept_page


@pytest.fixture
def owner(visitor, server):  # noqa: F811
    assert visitor.request.post("/session", data={"token": server.token}).ok
    return visitor


@pytest.fixture
def stored(server):  # noqa: F811
    def read():
        items = server.client.get("/shortlists").json()["items"]
        whole = [server.client.get(f"/shortlists/{each['id']}").json() for each in items]
        return {each["name"]: [stem(item) for item in each["items"]] for each in whole}

    return read


def stem(texture):
    return texture["name"].removesuffix(".png")


def keep(page, *names):
    for name in names:
        button(page, f"Keep {name}").click()


def expect_cards(page, *names):
    expect(page.locator(".candidate h2")).to_have_text(list(names))


def downloaded(page, link):
    with page.expect_download() as download:
        page.get_by_role("link", name=link).click()
    with ZipFile(download.value.path()) as archive:
        return {name: archive.read(name) for name in archive.namelist()}


def test_textures_kept_from_a_search_download_as_their_originals(owner, folder, stored):
    owner.goto("/")
    keep(owner, "plain3")
    owner.get_by_role("searchbox").fill("regular")
    owner.keyboard.press("Enter")
    expect(owner.locator(".distance")).to_have_count(7)
    owner.get_by_role("link", name="oak").hover()
    owner.keyboard.press("k")
    owner.get_by_role("link", name="plain1").click()
    keep(owner.get_by_role("dialog"), "plain1")
    owner.keyboard.press("Escape")
    owner.get_by_role("searchbox").select_text()
    owner.get_by_role("link", name="plain0").hover()
    owner.keyboard.type("kinked")  # here K is only a letter
    expect(owner.get_by_role("searchbox")).to_have_value("kinked")
    expect(owner.locator("#tray")).to_contain_text("3 textures")
    expect(owner.locator("#tiles [aria-pressed=true]")).to_have_count(3)
    assert stored() == {"Shortlist": ["plain3", "oak", "plain1"]}

    files = ["plain3.png", *(f"oak/{name}" for name in MAPS), "plain1.png"]
    originals = {name: (folder / name.removeprefix("oak/")).read_bytes() for name in files}
    assert downloaded(owner, "Download the shortlist") == originals


def test_a_word_that_is_a_label_is_offered_as_a_filter(owner, server):  # noqa: F811
    texture = ranking(server, "", k=1)[0]
    server.client.patch(f"/textures/{texture['id']}", json={"label": "Bricks"})
    owner.goto("/?words=regular+brick+wall")
    expect(owner.locator("#asked")).to_contain_text("understand “wall”.")
    expect(owner.locator("#asked")).to_contain_text("“brick” says nothing of looks")
    button(owner, "Show only the label Bricks").click()
    expect(owner.locator(".tile-name")).to_have_text([stem(texture)])


def test_comparing_reordering_removing_and_undoing(owner, server, stored):  # noqa: F811
    hits = ranking(server, "contrast=7", k=3)
    first, second, third = map(stem, hits)
    server.client.post("/shortlists", json={"name": "Hall", "textures": [h["id"] for h in hits]})
    owner.goto("/shortlist")
    contrasts = owner.locator(".values > :first-child .figure")
    expect(contrasts).to_have_text([f"estimated {hit['values']['contrast']:.1f}" for hit in hits])

    button(owner, f"Move {first} later").click()
    expect_cards(owner, second, first, third)
    button(owner, f"Remove {first}").click()
    expect_cards(owner, second, third)
    button(owner, "Undo").click()
    expect_cards(owner, second, first, third)
    assert stored() == {"Hall": [second, first, third]}


def test_shortlists_are_named_switched_and_deleted(owner, stored):
    def name_it(opener, name):
        button(owner, opener).click()
        owner.get_by_role("textbox", name="Name").fill(name)
        owner.keyboard.press("Enter")

    owner.goto("/shortlist")
    name_it("New", HOSTILE)
    expect(owner.get_by_role("heading", level=1)).to_have_text(HOSTILE)
    name_it("New", HOSTILE)
    expect(owner.get_by_role("alert")).to_contain_text("already")
    owner.keyboard.press("Escape")
    name_it("New", "Other")
    owner.get_by_label("Shortlist in use").select_option(label=f"{HOSTILE} (0)")
    expect(owner.get_by_role("heading", level=1)).to_have_text(HOSTILE)

    owner.goto("/library")
    keep(owner, "plain0")
    owner.get_by_role("link", name="1 texture").click()
    name_it("Rename", "Hall")
    expect(owner.get_by_role("heading", level=1)).to_have_text("Hall")
    assert stored() == {"Hall": ["plain0"], "Other": []}
    button(owner, "Delete").click()
    button(owner.get_by_role("dialog"), "Delete").click()
    expect(owner.get_by_role("heading", level=1)).to_have_text("Other")
    assert stored() == {"Other": []}


def test_a_visitors_picks_stay_in_the_browser_until_they_sign_in(visitor, server, stored):  # noqa: F811
    visitor.goto("/library")
    keep(visitor, "plain4", "plain2", "plain5", "plain5")
    visitor.get_by_role("link", name="2 textures").click()
    expect_cards(visitor, "plain4", "plain2")
    assert list(downloaded(visitor, "Download all")) == ["plain4.png", "plain2.png"]
    assert stored() == {}

    button(visitor.get_by_role("main"), "Sign in").click()
    visitor.get_by_label("Token").fill(server.token)
    visitor.keyboard.press("Enter")
    expect(visitor.get_by_role("heading", level=1)).to_have_text("Kept before signing in")
    assert stored() == {"Kept before signing in": ["plain4", "plain2"]}


def test_a_texture_that_could_not_be_saved_does_not_look_kept(owner, stored):
    owner.goto("/library")
    keep(owner, "plain0")
    expect(owner.locator("#tray")).to_contain_text("1 texture")
    owner.route("**/shortlists/*/textures", lambda route: route.abort(), times=1)
    keep(owner, "plain1")
    expect(owner.get_by_role("alert")).to_contain_text("not answering")
    owner.keyboard.press("Escape")
    expect(button(owner, "Keep plain1")).to_have_attribute("aria-pressed", "false")
    assert stored() == {"Shortlist": ["plain0"]}
    button(owner, "Keep plain0").click()
    expect(owner.locator("#tray")).to_be_hidden()
