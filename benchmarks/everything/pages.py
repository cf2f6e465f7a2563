"""How soon each page is usable, and how soon the grid follows a slider, in Chromium.

Both are timed inside the page, up to the first frame that is drawn with the result.
"""

import shutil

import numpy as np
from playwright.sync_api import sync_playwright

from tests.browser.conftest import PROGRAMS
from tests.browser.furnishing import furnish
from tests.browser.studying import personal_link
from tests.support import run_cli, running_server

WINDOW = {"width": 1440, "height": 900}
# A page is usable once it shows all of these. An image has to have arrived.
USABLE = {
    "/?contrast=7&regularity=6": [".slider", ".tile img"],
    "/explore": ["#plane img"],
    "/library": [".tile img"],
    "/shortlist": [".values dt"],
    "/add": ["#imports li"],
    "/trust": ["#verdicts li"],
    "/lab": [".rows li"],
    "/lab?study={study}": ["#content table"],
    "/agreement?study=ratings": ["#agreement table"],
    "/evaluate": ["#result table"],
    "/identify": ["#drop button", "#model-card *"],
    "/compare": ["#result table"],
    "/docs": [".route"],
    "{participant}": ["#stage button"],
}
# A task that is queued from an animation frame runs once that frame has been drawn.
WATCH = """
const drawn = () => new Promise((resolve) => requestAnimationFrame(() => setTimeout(resolve)));
const isShown = (selector) => {
    const node = document.querySelector(selector);
    return node?.checkVisibility() && node.complete !== false;
};
window.usable = (async () => {
    const wanted = JSON.parse(window.name || "[]");
    while (!wanted.every(isShown)) await new Promise((resolve) => setTimeout(resolve, 4));
    await drawn();
    return performance.now();
})();
window.follow = (slider, value) => new Promise((resolve) => {
    const started = performance.now();
    const feed = document.getElementById("tiles");
    const observer = new MutationObserver(async () => {
        if (feed.ariaBusy) return;
        observer.disconnect();
        await drawn();
        const updated = performance.now() - started;
        const inView = [...feed.querySelectorAll("img")].filter(
            (image) => !image.complete && image.getBoundingClientRect().top < innerHeight);
        await Promise.allSettled(inView.map((image) => image.decode()));
        resolve([updated, performance.now() - started]);
    });
    observer.observe(feed, { attributeFilter: ["aria-busy"] });
    const input = document.querySelectorAll(".slider-target")[slider];
    input.value = value;
    input.dispatchEvent(new Event("input", { bubbles: true }));
});
"""


def new_tab(browser, server):
    context = browser.new_context(base_url=server.url, viewport=WINDOW)
    context.request.post("/session", data={"token": server.token})
    context.add_init_script(WATCH)
    page = context.new_page()
    page.goto("/healthz")
    return page


def milliseconds_until_usable(page, path, selectors):
    page.evaluate("selectors => window.name = JSON.stringify(selectors)", selectors)
    page.goto(path, wait_until="commit")
    took = page.evaluate("usable")
    page.wait_for_load_state()
    return took


def time_pages(browser, server, repeats):
    study = next(s for s in server.client.get("/studies").json()["items"] if s["status"] == "open")
    names = {"study": study["id"], "participant": personal_link(server, study)}
    print(f"{'ms until usable':32}{'first visit':>12}{'again':>8}{'requests':>10}{'nodes':>7}")
    for path, selectors in USABLE.items():
        page = new_tab(browser, server)
        first, *again = [
            milliseconds_until_usable(page, path.format(**names), selectors)
            for _ in range(1 + repeats)
        ]
        fetched = "performance.getEntriesByType('resource').filter(r => r.transferSize).length"
        nodes = page.locator("*").count()
        print(f"{path:32}{first:12.0f}{np.median(again):8.0f}{page.evaluate(fetched):10}{nodes:7}")
        page.context.close()


def time_sliders(browser, server, moves):
    rng = np.random.default_rng(0)
    # A drag goes back and forth in tenths. A jump brings a grid of textures not seen before.
    there_and_back = 9 - abs(np.arange(moves) % 160 - 80) / 10
    gestures = {
        "drag": [(0, value) for value in there_and_back],
        "jump": [(rng.integers(4), rng.uniform(1, 9)) for _ in range(moves // 4)],
    }
    print(f"\n{'ms from input':16}{'grid: median':>14}{'p95':>6}{'pictures: median':>18}{'p95':>6}")
    for name, steps in gestures.items():
        page = new_tab(browser, server)
        milliseconds_until_usable(page, *next(iter(USABLE.items())))
        values, times = {0: 7}, []
        for slider, value in ((int(slider), round(value, 1)) for slider, value in steps):
            if values.get(slider) != value:
                times.append(page.evaluate("([at, to]) => follow(at, to)", [slider, value]))
            values[slider] = value
        (grid, pictures), (grid_p95, pictures_p95) = np.percentile(times, [50, 95], axis=0)
        print(f"{name:16}{grid:14.0f}{grid_p95:6.0f}{pictures:18.0f}{pictures_p95:6.0f}")
        page.context.close()


def time_in_browser(folder, size):
    run_cli(folder / "by-pages", "import", folder / "textures", "--link")
    with running_server(folder / "by-pages") as server, sync_playwright() as playwright:
        furnish(server, "textures", rated=min(100, size.textures))
        program = next(filter(None, map(shutil.which, PROGRAMS)))
        browser = playwright.chromium.launch(executable_path=program)
        time_pages(browser, server, repeats=3)
        time_sliders(browser, server, moves=160)
