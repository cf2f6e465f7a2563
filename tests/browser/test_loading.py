"""What a page asks the server for, and when."""

import re

from playwright.sync_api import expect
from starlette.applications import Starlette
from starlette.routing import Mount
from starlette.testclient import TestClient

from tests.browser.actions import expect_ranking, slider
from tests.browser.workerless import library, server  # noqa: F401
from tests.support import InlineJob, import_path, write_images
from texsense.web.site import Site
from texsense.workflows.estimating import run_estimate

FETCHED = """() => performance.getEntriesByType("resource")
    .filter(({ name, transferSize }) => /\\.(js|css)$/.test(name) && transferSize)
    .map(({ name }) => new URL(name).pathname)"""


def test_a_page_names_all_of_its_files_and_a_second_visit_fetches_none(page, server):  # noqa: F811
    named = re.findall(r'"(/static/[^"]+\.(?:js|css))"', server.client.get("/").text)
    for expected in named, []:
        page.goto("/")
        expect(page.get_by_role("link", name="Add textures")).to_be_visible()
        assert sorted(page.evaluate(FETCHED)) == sorted(expected)


def test_an_edited_file_gets_a_new_address_and_the_old_one_is_not_kept(tmp_path):
    (tmp_path / "home.html").write_text('<script src="/static/main.js"></script></head>')
    (tmp_path / "main.js").write_text('import {\n  a,\n} from "./part.js";\n')
    site = Site(tmp_path)
    client = TestClient(Starlette(routes=[Mount("/static", site)]))

    def address_with(code):
        (tmp_path / "part.js").write_text(code)
        return re.search(r'modulepreload" href="(.+?)"', site.page("home").body.decode())[1]

    old, new = address_with("first"), address_with("the second")
    assert client.get(new).text == "the second"
    assert "immutable" in client.get(new).headers["cache-control"]
    assert "cache-control" not in client.get(old).headers


def test_the_grid_follows_a_slider_without_waiting_for_pictures(page, server, library, tmp_path):  # noqa: F811
    import_path(library, write_images(tmp_path, [f"{number}.png" for number in range(60)]))
    run_estimate(library, InlineJob())
    given_up = []
    page.on("requestfailed", given_up.append)
    page.route("**/thumbnail?*", lambda route: None)
    page.set_viewport_size({"width": 800, "height": 400})
    page.goto("/?contrast=1", wait_until="commit")
    expect_ranking(page, server, "contrast=1")
    with page.expect_event("requestfailed"):
        slider(page, "Contrast").press("End")
    expect_ranking(page, server, "contrast=9")
    in_grid = page.locator(".tile img").evaluate_all("all => all.map(({ src }) => src)")
    assert not {request.url for request in given_up} & set(in_grid)
