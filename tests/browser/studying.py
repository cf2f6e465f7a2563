"""What the tests of a study's pages do over and over."""

import sqlite3
from contextlib import closing
from uuid import uuid4

from playwright.sync_api import expect

from tests.browser.actions import button

# Two blocks of four trials.
SMALL = {
    "stimuli": 4,
    "size": 128,
    "attributes": ["contrast", "roughness"],
    "repeats": 0,
    "practice_trials": 0,
    "break_seconds": 0,
    "questions": [],
    "groups": ["art"],
    "completion_code": "DONE42",
}


def new_study(server, name=None, *, opened=True, **design):
    json = {"name": name or uuid4().hex, "design": SMALL | design}
    made = server.client.post("/studies", json=json)
    assert made.is_success, made.text
    return (
        server.client.post(f"/studies/{made.json()['id']}/open").json() if opened else made.json()
    )


def personal_link(server, study):
    made = server.client.post(f"/studies/{study['id']}/links", json={"count": 1})
    return made.json()["items"][0]["link"]


def rows(library_folder, query, *values):
    """Asks the database itself, and not the code that wrote to it."""
    with closing(sqlite3.connect(library_folder / "library.sqlite")) as database:
        database.row_factory = sqlite3.Row
        return [dict(row) for row in database.execute(query, values)]


def participants(library_folder, study):
    query = "select * from study_participants where study_id = ? order by id"
    return rows(library_folder, query, study["id"])


def answers(library_folder, study):
    query = """select a.* from study_answers a join study_participants p on p.id = participant_id
               where study_id = ? order by a.id"""
    return rows(library_folder, query, study["id"])


def heading(page):
    return page.get_by_role("heading", level=1)


def go_on(page, title):
    expect(heading(page)).to_contain_text(title)
    button(page, "Continue").click()


def begin(page, link):
    """From the link to the first trial."""
    page.goto(link)
    button(page, "I agree to take part").click()
    for title in ("What you will do", "The qualities", "Part 1"):
        go_on(page, title)
    expect_trial(page, 1)
    return page


def expect_trial(page, number):
    """The image of this place in its block is on the screen, and may be answered."""
    page.locator(f'.trial:has(img[alt*=" {number} of "]) .answer:not([aria-busy])').wait_for()


def answer(page, values, first=1):
    """By keyboard. A dash stands for the break between two blocks."""
    number = first
    for value in values:
        if value == "-":
            go_on(page, "Part")
            number = 1
        else:
            expect_trial(page, number)
            page.keyboard.press(value)
            number += 1


def expect_code(page, code="DONE42"):
    expect(page.locator(".completion")).to_have_text(code)
