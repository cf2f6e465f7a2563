"""What the browser tests do over and over."""

from pathlib import PurePosixPath
from urllib.parse import urlsplit

from playwright.sync_api import expect

from tests.support import finished_job, image_bytes, wait_for

PHONE = {"viewport": {"width": 360, "height": 700}, "has_touch": True, "is_mobile": True}
HOSTILE = "<img src=x onerror=alert(1)>&amp;'#?%"
PASTE = """bytes => {
    const clipboardData = new DataTransfer();
    clipboardData.items.add(new File([Uint8Array.from(bytes)], "image.png"));
    dispatchEvent(new ClipboardEvent("paste", { clipboardData }));
}"""


def add_textures(server, collection, names, *, first_seed=0):
    files = [("file", (name, image_bytes(seed))) for seed, name in enumerate(names, first_seed)]
    job = server.client.post("/textures", params={"collection": collection}, files=files).json()
    assert finished_job(server.client, job)["status"] == "done"
    estimated = {"collection": collection, "contrast": 5}
    wait_for(lambda: server.client.get("/retrieve", params=estimated).json()["total"] >= len(names))


def add_ratings(server, table):
    answer = server.client.post("/ratings", files={"file": ("ratings.csv", table.encode())})
    assert answer.is_success, answer.text


def textures_in(server, collection):
    items = server.client.get("/textures", params={"limit": 1000}).json()["items"]
    return [item for item in items if item["collection"] == collection]


def ranking(server, query, k=48):
    return server.client.get(f"/retrieve?{query}&k={k}").json()["results"]


def expect_ranking(page, server, query, k=48):
    """The grid starts with the API's first k results, in the API's order."""
    expect_tiles(page.locator("#tiles"), ranking(server, query, k), k)


def expect_tiles(grid, hits, k=48):
    names = [PurePosixPath(hit["name"]).stem for hit in hits]
    assert names
    expect(grid.locator(f".tiles > :nth-child(-n + {k}) .tile-name")).to_have_text(names)


def search_of(page):
    return urlsplit(page.evaluate("location.href")).query


def slider(page, name):
    return page.get_by_role("slider", name=f"{name}, from")


def button(scope, name):
    return scope.get_by_role("button", name=name, exact=True)


def choose(page, button_name, files):
    with page.expect_file_chooser() as chooser:
        button(page, button_name).click()
    chooser.value.set_files(files)


def as_file(name, content):
    return {"name": name, "mimeType": "application/octet-stream", "buffer": content}


def paste(page, content):
    page.evaluate(PASTE, list(content))


def drop(page, selector, path):
    """Drops a real file or folder, which events made by a script cannot carry."""
    expect(page.locator(selector)).to_be_visible()
    box = page.locator(selector).bounding_box()
    data = {"items": [], "files": [str(path)], "dragOperationsMask": 1}
    devtools = page.context.new_cdp_session(page)
    for kind in ("dragEnter", "dragOver", "drop"):
        event = {"type": kind, "x": box["x"] + 20, "y": box["y"] + 20, "data": data}
        devtools.send("Input.dispatchDragEvent", event)
