"""axe, with all the rules that it runs by default, on every page in light and dark."""

from pathlib import Path

import pytest

import texsense
from tests.browser.actions import PHONE, add_textures, button
from tests.browser.furnishing import furnish
from tests.browser.tour import TOUR, dialog, opened
from tests.support import missing
from texsense.runtime.resources import STATIC

AXE = Path(__file__).parents[2] / "node_modules/axe-core/axe.min.js"
DESKTOP = {"width": 1280, "height": 720}
FAULTS = """async () => {
    // No default rule reads the style sheets' text, and our content policy bars axe's copy of it.
    const options = { resultTypes: ["violations"], preload: { assets: ["media"] } };
    const { violations, passes } = await axe.run(options);
    if (!passes.length) throw new Error("axe checked nothing");
    return violations.flatMap(({ id, nodes }) =>
        nodes.slice(0, 3).map((node) => `${id} at ${node.target}: ${node.failureSummary}`));
}"""


@pytest.fixture(scope="module")
def furnished(server):
    add_textures(server, "cloth", [f"weave/{number}.png" for number in range(16)])
    return furnish(server, "cloth")


@pytest.fixture(scope="module")
def axe():
    if not AXE.exists():
        missing("axe-core (npm install)")
    return AXE.read_text()


def check(page, axe, screens):
    """Each screen as it is drawn in a light desktop window, and at a phone's width in the dark."""
    faults = []
    page.set_viewport_size(DESKTOP)
    for screen in screens:
        if page.evaluate("!window.axe"):
            page.evaluate(axe)
        for scheme, size in {"dark": PHONE["viewport"], "light": DESKTOP}.items():
            page.emulate_media(color_scheme=scheme)
            page.set_viewport_size(size)
            faults += [f"{screen}, {scheme}: {fault}" for fault in page.evaluate(FAULTS)]
            if page.evaluate("document.documentElement.scrollWidth") > size["width"]:
                faults.append(f"{screen}: wider than {size['width']} px")
    assert not faults, "\n".join(faults)


def test_the_tour_knows_every_page_and_report():
    package = Path(texsense.__file__).parent
    templates = {file.relative_to(package).as_posix() for file in package.rglob("*.html")}
    pages = {file.name for file in STATIC.glob("*.html")}
    assert set(TOUR) == pages | templates - {"reports/document.html"}


@pytest.mark.parametrize("file", TOUR)
def test_axe_finds_no_fault(file, axe, kept_page, server, furnished):
    assert kept_page.request.post("/session", data={"token": server.token}).ok
    check(kept_page, axe, TOUR[file](kept_page, server, furnished))


def test_axe_finds_no_fault_before_signing_in(axe, kept_page):
    def screens():
        opened(kept_page, "/add", ".gate form")
        yield "the sign-in form"
        opened(kept_page, "/shortlist", ".blank")
        yield "an empty shortlist"
        yield from dialog(kept_page, button(kept_page, "Sign in").first, "the sign-in dialog")

    kept_page.context.clear_cookies()
    check(kept_page, axe, screens())


def test_a_fault_of_the_dark_scheme_alone_is_found(axe, kept_page):
    opened(kept_page, "/add", "h1")
    kept_page.evaluate("document.body.style.setProperty('--muted', 'light-dark(#555, #333)')")
    with pytest.raises(AssertionError, match="dark: color-contrast") as found:
        check(kept_page, axe, ["dim text"])
    assert "light:" not in str(found.value)
