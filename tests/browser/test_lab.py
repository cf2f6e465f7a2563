import csv
import re

import pytest
from playwright.sync_api import expect

from tests.browser.actions import HOSTILE, PHONE, add_textures, button
from tests.browser.studying import new_study, personal_link
from tests.browser.test_shell import UNNAMED_CONTROL


@pytest.fixture(scope="module", autouse=True)
def textures(server):
    add_textures(server, "cloth", [f"weave/{n}.png" for n in range(16)])


@pytest.fixture
def page(kept_page, server):
    assert kept_page.request.post("/session", data={"token": server.token}).ok
    return kept_page


def detail(server, page):
    return server.client.get(f"/studies/{re.search(r'study=([0-9]+)', page.url)[1]}").json()


def tab(page, name):
    page.get_by_role("radio", name=name, exact=True).check()


def take_part(server, link, values, **start):
    key = server.client.post(f"{link}/start", json={"consent": True} | start).json()["key"]
    actions = [
        {"id": f"answer-{trial}", "trial": trial, "value": value, "response_ms": 100}
        for trial, value in enumerate(values)
    ]
    assert server.client.post(f"/participate/{key}/answers", json={"actions": actions}).is_success
    return server.client.get(f"/participate/{key}/session").json()["rater"]


def test_a_name_makes_a_study_whose_stimuli_are_swapped_and_approved(page, server):
    page.goto("/lab")
    page.get_by_role("link", name="New study").click()
    page.get_by_label("Name", exact=True).first.fill(HOSTILE)
    page.keyboard.press("Enter")
    expect(page.get_by_role("heading", level=1)).to_have_text(HOSTILE)
    before = detail(server, page)
    design = before["design"]
    protocol = design["set_size"], design["sets_per_participant"], len(design["attributes"])
    assert (before["status"], design["grey"], protocol) == ("draft", True, (20, 3, 12))

    page.goto(f"/lab?study={new_study(server, opened=False)['id']}")
    for region, stimuli in (
        ("Roughness", lambda: detail(server, page)["examples"]["roughness"]),
        ("Test stimuli", lambda: detail(server, page)["tests"]),
    ):
        old = [each["name"] for each in stimuli()]
        page.get_by_role("region", name=region).get_by_role("button").first.click()
        offered = page.get_by_role("dialog").get_by_role("img").first
        new = offered.get_attribute("alt")
        offered.click()
        expect(button(page.get_by_role("region", name=region), f"Swap {new}")).to_be_visible()
        assert {each["name"] for each in stimuli()} == {new, *old[1:]}

    button(page, "Approve the examples and open").click()
    study_link = server.url + detail(server, page)["open_link"]
    expect(page.get_by_label("Link for everybody")).to_have_value(study_link)
    assert detail(server, page)["status"] == "open"
    page.get_by_label("How many").fill("3")
    button(page, "Make links").click()
    with page.expect_download() as download:
        page.get_by_role("link", name="Download CSV").click()
    listed = csv.DictReader(download.value.path().read_text("utf-8-sig").splitlines())
    made = server.client.get(f"/studies/{detail(server, page)['id']}/links").json()["items"]
    assert [row["link"] for row in listed] == [server.url + each["link"] for each in made]
    assert len(made) == 3


def test_the_design_and_its_texts_change_until_someone_starts(page, server):
    study = new_study(server, texts={"agree": "Ja", "decline": "Nein"})
    page.goto(f"/lab?study={study['id']}&tab=design")
    for section in ("Procedure", "Consent, instructions", "Words for attributes"):
        page.locator("summary", has_text=section).click()
    page.get_by_label("Images in a set").fill("0")
    page.locator("summary", has_text="Procedure").click()
    button(page, "Save changes").click()
    expect(page.get_by_role("alert")).to_contain_text("set_size")
    expect(page.get_by_label("Images in a set")).to_be_focused()
    page.get_by_label("Images in a set").fill("2")
    page.get_by_label("Agree", exact=True).fill("I agree to take part")
    page.get_by_label("Title", exact=True).fill("Texturen")
    page.get_by_role("group", name="Roughness").get_by_label("Word for 1").fill("rau")
    tab(page, "Links")
    expect(page.get_by_label("How many")).to_be_visible()
    tab(page, "Design")
    button(page, "Save changes").click()
    expect(page.get_by_text("The design is saved.")).to_be_visible()
    design = detail(server, page)["design"]
    assert design["texts"] == {"decline": "Nein", "title": "Texturen"}
    assert design["wording"]["roughness"]["low"] == "rau"
    assert {key for key in design if design[key] != study["design"][key]} == {
        "texts",
        "wording",
        "set_size",
    }

    server.client.post(f"/studies/{study['id']}/open")
    take_part(server, personal_link(server, study), [5])
    page.reload()
    page.locator("summary", has_text="Procedure").click()
    expect(page.get_by_label("Images in a set")).to_be_disabled()
    page.get_by_label("Target ratings").fill("6")
    button(page, "Save changes").click()
    expect(page.get_by_text("The design is saved.")).to_be_visible()
    page.get_by_role("link", name="Copy to a new study").click()
    button(page, "Create study").click()
    expect(page.get_by_role("heading", level=1)).to_contain_text("(copy)")
    copy = detail(server, page)["design"]
    assert copy == design | {"target_ratings": 6, "completion_code": copy["completion_code"]}
    tab(page, "Design")
    button(page, "Delete study").click()
    button(page, "Delete").click()
    expect(page.get_by_role("link", name=study["name"])).to_have_text([study["name"]])


def test_the_dashboard_follows_people_and_excludes_and_withdraws_them(page, server):
    study = new_study(server, stimuli=12)
    take_part(server, personal_link(server, study), [1, 5, 9])

    def excluded():
        board = server.client.get(f"/studies/{study['id']}/dashboard").json()
        return [person["excluded"] for person in board["participants"]]

    assert excluded() == [False]
    page.goto(f"/lab?study={study['id']}")
    people = page.get_by_role("region", name="Participants' progress").locator("tbody tr")
    expect(people).to_contain_text(["3 of 24"])
    rater = take_part(server, study["open_link"], [5] * 24, prolific_pid="5f8a1c2b9d3e4f0a")
    careless = people.filter(has_text=rater)
    expect(careless).to_contain_text("Too fast")
    expect(page.get_by_role("region", name="Coverage")).to_contain_text("20% of the target")

    button(careless, "Exclude").click()
    assert "Too fast" in page.get_by_label("Reason").input_value()
    page.keyboard.type("Asleep")
    with page.expect_request("**/exclusion") as sent:
        page.keyboard.press("Enter")
    assert sent.value.post_data_json == {"reason": "Asleep"}
    expect(button(careless, "Include")).to_be_focused()
    assert excluded() == [False, True]
    button(careless, "Include").click()
    expect(careless).to_contain_text("Finished")
    assert excluded() == [False, False]

    tab(page, "Links")
    page.get_by_label("Prolific ids").fill("5f8a1c2b9d3e4f0a\n0000000000000000")
    button(page, "Look up").click()
    found = page.get_by_role("region", name="Found").locator("tbody tr")
    expect(found).to_contain_text([rater, "Has not started"])

    tab(page, "Dashboard")
    page.get_by_label("Code").fill(rater)
    expect(people).to_have_count(1)
    button(careless, "Withdraw").click()
    button(page, "Cancel").click()
    assert len(excluded()) == 2
    button(careless, "Withdraw").click()
    button(page, "Withdraw for good").click()
    expect(careless).to_have_count(0)
    assert len(excluded()) == 1


def test_a_dry_run_is_marked_and_every_tab_fits_a_phone(new_page, server):
    study = new_study(server, "long_name" * 8, stimuli=8)
    page = new_page(**PHONE)
    page.goto(f"/lab?study={study['id']}")
    button(page, "Simulate").click()
    expect(page.get_by_text("A program made up these answers")).to_be_visible()
    cells = server.client.get(f"/studies/{study['id']}/dashboard?simulated=true").json()[
        "agreement"
    ]
    figures = {cell["attribute"]: f"{cell['kendall_w']:.2f}" for cell in cells}
    shown = page.get_by_role("region", name="Kendall's W").locator("td")
    expect(shown).to_have_text([figures["contrast"], figures["roughness"]])
    for name, sign in (
        ("Stimuli", "Test stimuli"),
        ("Links", "Personal links"),
        ("Design", "Save changes"),
        ("Dashboard", "of the target"),
    ):
        tab(page, name)
        expect(page.get_by_text(sign, exact=name != "Dashboard")).to_be_visible()
        page.locator("details").evaluate_all("all => all.forEach(part => part.open = true)")
        assert page.evaluate("document.documentElement.scrollWidth") <= 360, name
        assert not UNNAMED_CONTROL.search(page.locator("body").aria_snapshot()), name
    button(page, "Discard the dry run").click()
    expect(page.get_by_text("Nobody has started yet.")).to_be_visible()
