"""Every page and dialog of a furnished library.

Each function takes a tab through one page, and yields a name whenever there is something to see.
"""

from playwright.sync_api import expect

from tests.browser.actions import as_file, button, choose
from tests.browser.studying import answer, expect_code, expect_trial, heading, personal_link
from tests.workflows.stripes import LESSONS

# By the page's file: a name in static/, or the template of a report.
TOUR = {}


def visits(file):
    return lambda visit: TOUR.setdefault(file, visit)


def opened(page, path, selector):
    page.goto(path)
    return settled(page, selector)


def settled(page, selector):
    page.locator(selector).first.wait_for()
    expect(page.locator(".loading:visible, [aria-busy=true]")).to_have_count(0)
    return page


def dialog(page, opener, name):
    opener.click()
    settled(page, "dialog[open] h2")
    yield name
    page.keyboard.press("Escape")


@visits("search.html")
def search(page, server, furnished):
    opened(page, "/?contrast=7&regularity=6", "#tray a")
    yield "results"
    yield from dialog(page, button(page, "Vocabulary"), "vocabulary")
    page.locator(".tile").first.click()
    settled(page, "dialog[open] h2")
    yield "texture"
    button(page, "Correct").click()
    settled(page, "dialog[open] [type=range]")
    yield "correction"
    opened(page, "/?contrast=7&label=nothing&min.contrast=3", ".blank")
    button(page, "Ranges").click()
    yield "nothing found"
    opened(page, "/?misspelt=7", "[role=alert]")
    yield "error"


@visits("map.html")
def explore(page, server, furnished):
    opened(page, "/explore", "#plane img")
    yield "map"


@visits("library.html")
def library(page, server, furnished):
    opened(page, "/library?collection=scans", ".tile")
    yield "collection"
    yield from dialog(page, button(page, "Predict labels"), "predicting")
    yield from dialog(page, button(page, "Delete collection"), "confirming")
    yield from dialog(page, page.locator(".tile").first, "texture")


@visits("shortlist.html")
def shortlist(page, server, furnished):
    opened(page, "/shortlist", ".values dt")
    yield "five textures"
    yield from dialog(page, button(page, "Rename"), "naming")


@visits("add.html")
def add(page, server, furnished):
    opened(page, "/add", "#imports li")
    choose(page, "Choose files", as_file("one.png", LESSONS["down/0.png"]))
    page.locator("#ratings-drop [type=file]").set_input_files(as_file("table.csv", b"image"))
    settled(page, "#ratings-form")
    yield "files chosen"


@visits("trust.html")
def trust(page, server, furnished):
    settled(opened(page, "/trust", "#verdicts li"), ".tile")
    yield "figures"


@visits("lab.html")
def lab(page, server, furnished):
    opened(page, "/lab", ".rows li")
    yield "studies"
    opened(page, "/lab?new", "#content form")
    page.locator("details").evaluate_all("all => all.forEach((each) => (each.open = true))")
    yield "new"
    opened(page, f"/lab?study={furnished.study['id']}", "#content table")
    yield "dashboard"
    for tab, content in {"Links": "[readonly]", "Design": "form details", "Stimuli": "img"}.items():
        page.get_by_role("radio", name=tab, exact=True).check()
        settled(page, f"#content {content}")
        yield tab.lower()
    opened(page, f"/lab?study={furnished.draft['id']}", "#content button img")
    page.locator("#content button:has(img)").first.click()
    settled(page, "dialog[open] img")
    yield "swapping"


@visits("agreement.html")
def agreement(page, server, furnished):
    settled(opened(page, "/agreement?study=ratings", "#raters table"), "#correlations table")
    yield "statistics"
    yield from dialog(page, page.get_by_role("button", name="Exclude").first, "excluding")


@visits("evaluate.html")
def evaluate(page, server, furnished):
    opened(page, "/evaluate", "#result li img")
    page.get_by_text("More options").click()
    yield "result"


@visits("identify.html")
def identify(page, server, furnished):
    opened(page, "/identify", "#drop button")
    choose(page, "Choose images", as_file("one.png", LESSONS["down/0.png"]))
    settled(page, ".probabilities")
    yield "answer"


@visits("compare.html")
def compare(page, server, furnished):
    opened(page, "/compare", "#result table")
    page.get_by_text("Splits and settings").click()
    yield "result"


@visits("docs.html")
def docs(page, server, furnished):
    opened(page, "/docs", ".route")
    page.locator("summary", has_text="GET/retrieve").click()
    settled(page, ".route table")
    yield "reference"


@visits("participate.html")
def participate(page, server, furnished):
    page.goto(personal_link(server, furnished.study))
    button(page, "I agree to take part").wait_for()
    yield "consent"
    button(page, "I agree to take part").click()
    page.get_by_role("radio").first.check()
    yield "questions"
    for title in ("What you will do", "The qualities", "Part 1"):
        button(page, "Continue").click()
        expect(heading(page)).to_contain_text(title)
        yield title.lower()
    button(page, "Continue").click()
    expect_trial(page, 1)
    yield "trial"
    answer(page, "1357-2468")
    expect_code(page)
    yield "end"


def report(page, server, path):
    """As the file that a user downloads and opens."""
    page.goto("about:blank")
    page.set_content(server.client.get(path).raise_for_status().text)
    yield "report"


@visits("studies/results/report.html")
def study_report(page, server, furnished):
    return report(page, server, "/statistics/report?study=ratings")


@visits("evaluation/retrieval/report.html")
def evaluation_report(page, server, furnished):
    return report(page, server, f"/evaluations/{furnished.evaluation}/export")


@visits("evaluation/accuracy/report.html")
def benchmark_report(page, server, furnished):
    return report(page, server, f"/benchmarks/{furnished.benchmark}/report")
