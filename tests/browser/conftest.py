import asyncio
import shutil

import pytest
from playwright.sync_api import expect, sync_playwright

from tests.support import missing, running_server

expect.set_options(timeout=20_000)
# The shell is the same engine without the browser's windows, so a page opens in a third the time.
PROGRAMS = ("chromium-headless-shell", "chromium", "chromium-browser")
# Emulating a GPU and drawing each frame of each transition would add half to a test's cost.
NO_GPU = ["--disable-gpu", "--disable-software-rasterizer"]
STILL = {"reduced_motion": "reduce"}


@pytest.fixture(scope="session")
def chromium():
    program = next(filter(None, map(shutil.which, PROGRAMS)), None)
    if not program:
        missing("Chromium")
    with sync_playwright() as playwright:
        loop = asyncio.get_running_loop()
        yield playwright.chromium.launch(executable_path=program, args=NO_GPU), loop
        asyncio._set_running_loop(loop)


@pytest.fixture(scope="module")
def browser(chromium):
    """Playwright's event loop is put aside between modules: other tests run loops of their own."""
    launched, loop = chromium
    asyncio._set_running_loop(loop)
    yield launched
    for context in launched.contexts:
        context.close()
    asyncio._set_running_loop(None)


@pytest.fixture(scope="module")
def library_folder(tmp_path_factory):
    return tmp_path_factory.mktemp("library")


@pytest.fixture(scope="module")
def server(library_folder):
    no_weights = {"HF_HUB_OFFLINE": "1", "HF_HOME": str(library_folder / "hub")}
    with running_server(library_folder, env=no_weights) as running:
        yield running


def watch(page, errors):
    def log(message):
        # Chromium logs every refusal by the API, which the pages handle and some tests provoke.
        refusal = "Failed to load" in message.text and "/static/" not in message.location["url"]
        if message.type == "error" and not refusal:
            errors.append(message.text)

    page.on("console", log)
    page.on("pageerror", errors.append)
    return page


@pytest.fixture
def new_page(browser, server):
    """Opens pages, and fails the test if one of them throws or logs an error."""
    contexts, errors = [], []

    def make(*, signed_in=True, **options):
        context = browser.new_context(base_url=server.url, **STILL | options)
        contexts.append(context)
        if signed_in:
            assert context.request.post("/session", data={"token": server.token}).ok
        return watch(context.new_page(), errors)

    yield make
    for context in contexts:
        context.close()
    assert errors == []


@pytest.fixture
def page(new_page):
    return new_page()


@pytest.fixture(scope="module")
def kept_context(browser, server):
    errors = []
    options = {"viewport": {"width": 800, "height": 600}, **STILL}
    with browser.new_context(base_url=server.url, **options) as context:
        context.on("page", lambda opened: watch(opened, errors))
        context.on("dialog", lambda warning: warning.accept())
        yield context, errors


@pytest.fixture
def kept_page(kept_context):
    """One tab for a module's tests, not signed in. A new window costs more than most of them."""
    context, errors = kept_context
    errors.clear()
    yield context.pages[0] if context.pages else context.new_page()
    for other in context.pages[1:]:
        other.close()
    context.pages[0].goto("about:blank")
    context.pages[0].unroute_all(behavior="ignoreErrors")
    context.set_offline(False)
    assert errors == []
