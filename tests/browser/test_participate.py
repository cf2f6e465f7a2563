import json
from contextlib import ExitStack
from urllib.parse import urlsplit

import pytest
from playwright.sync_api import expect

from tests.browser.actions import HOSTILE, PHONE, add_textures, button, textures_in
from tests.browser.studying import (
    answer,
    answers,
    begin,
    expect_code,
    expect_trial,
    go_on,
    heading,
    new_study,
    participants,
    personal_link,
    rows,
)
from tests.support import start_cli, wait_for
from texsense.runtime.library import Library
from texsense.runtime.settings import Settings
from texsense.studies.judging import JudgingItem, create_judging_study, read_judgements

ANSWERS = "**/answers"


@pytest.fixture(scope="module", autouse=True)
def textures(server):
    add_textures(server, "cloth", [f"secret-label/secret-name-{n}.png" for n in range(10)])


@pytest.fixture
def page(kept_page):
    return kept_page


@pytest.fixture
def study(server):
    return new_study(server)


@pytest.fixture
def link(server, study):
    return personal_link(server, study)


@pytest.fixture
def expect_stored(library_folder, study):
    """Each trial holds its value exactly once, as an answer and as a rating."""

    def check(values):
        def standing():
            return [row for row in answers(library_folder, study) if not row["undone"]]

        wait_for(lambda: len(standing()) >= len(values), 20)
        expected = list(enumerate(map(int, values)))
        assert [(row["trial"], row["value"]) for row in standing()] == expected
        rated = rows(library_folder, "select raw from ratings where study_id = ?", study["id"])
        assert sorted(row["raw"] for row in rated) == sorted(map(int, values))

    return check


@pytest.fixture(scope="module")
def start_again(server, library_folder):
    """Serves the same library on the same port, for the rest of these tests."""

    def start():
        port = urlsplit(server.url).port
        process = stack.enter_context(start_cli(library_folder, "serve", "--port", port))
        stack.callback(process.terminate)

    with ExitStack() as stack:
        yield start


def test_a_whole_session_from_the_open_link(page, server, library_folder):
    study = new_study(
        server,
        groups=["art", "non-art"],
        questions=["age", "gender", "vision"],
        practice_trials=2,
        break_seconds=1,
    )
    page.goto(study["open_link"])
    button(page, "I agree to take part").click()
    go_on(page, "About you")
    expect(heading(page)).to_have_text("About you")  # the group can't be left open
    page.get_by_role("radio").nth(1).check()
    page.get_by_label("Your age").fill("23")
    page.get_by_label("Woman").check()
    go_on(page, "About you")
    go_on(page, "What you will do")
    roughness = page.locator(".attribute", has_text="Roughness")
    expect(roughness.get_by_role("img")).to_have_count(3)
    expect(roughness.locator(".poles span")).to_have_text(["1 = Rough", "9 = Meticulous"])
    go_on(page, "The qualities")
    go_on(page, "Practice")
    answer(page, "99")
    go_on(page, "That was the practice")
    go_on(page, "Part 1 of 2")

    expect_trial(page, 1)
    assert "secret" not in page.content()
    expect(page.locator(".choices button")).to_have_count(9)
    expect(page.locator(".choices :focus")).to_have_count(0)
    page.wait_for_timeout(300)
    page.keyboard.press("7")
    expect_trial(page, 2)
    button(page, "3").click()
    expect_trial(page, 3)
    page.keyboard.press("Backspace")
    answer(page, "456", first=2)
    expect(button(page, "Continue in 1 s")).to_be_disabled()
    answer(page, "-1289")
    expect_code(page)

    (person,) = participants(library_folder, study)
    assert (person["group_key"], page.url.split("/")[-1]) == ("non-art", person["key"])
    assert json.loads(person["background"]) == {"age": 23, "gender": "woman"}
    expect(page.get_by_text(person["rater"])).to_be_visible()
    stored = answers(library_folder, study)
    assert [row["value"] for row in stored] == [7, 3, 4, 5, 6, 1, 2, 8, 9]
    marks = [(row["input"], row["undone"], row["interrupted"]) for row in stored[:4]]
    assert marks == [("key", 0, 0), ("mouse", 1, 0), ("key", 0, 1), ("key", 0, 0)]
    assert {row["shown_px"] for row in stored} == {128}
    assert stored[0]["response_ms"] >= 300


def test_a_reload_resumes_in_place_even_if_a_reply_was_lost(page, link, expect_stored):
    answer(begin(page, link), "12")
    expect_stored("12")
    page.route(ANSWERS, lambda route: (route.fetch(), route.abort()))
    answer(page, "3", first=3)
    expect(page.get_by_role("status")).to_contain_text("No connection")
    page.goto("about:blank")
    page.unroute_all(behavior="ignoreErrors")
    page.goto(link)
    expect_trial(page, 4)
    page.reload()
    answer(page, "4-5678", first=4)
    expect_code(page)
    page.reload()
    expect_code(page)
    expect_stored("12345678")


def test_a_closed_tab_leaves_its_unsent_answers_to_the_next(page, link, expect_stored):
    answer(begin(page, link), "1")
    expect_stored("1")
    page.context.set_offline(True)
    answer(page, "29", first=2)
    expect_trial(page, 4)
    button(page, "Undo").click()
    answer(page, "3", first=3)
    expect_trial(page, 4)
    page.close()
    page.context.set_offline(False)
    again = page.context.new_page()
    again.goto(link)
    expect_trial(again, 4)
    expect_stored("123")


def test_of_two_tabs_only_the_newer_runs(page, link, expect_stored):
    answer(begin(page, link), "12")
    second = page.context.new_page()
    second.goto(link)
    expect(heading(page)).to_have_text("This study is open in another tab")
    page.keyboard.press("9")
    answer(second, "3", first=3)
    button(page, "Continue here").click()
    expect(heading(second)).to_have_text("This study is open in another tab")
    expect_trial(page, 4)
    expect_stored("123")


def test_a_second_computer_overwrites_nothing(page, new_page, link, expect_stored):
    answer(begin(page, link), "1")
    expect_stored("1")
    other = new_page(signed_in=False)
    other.goto(link)
    answer(other, "23", first=2)
    expect_stored("123")
    answer(page, "9", first=2)
    expect(page.get_by_role("status")).to_contain_text("another window")
    answer(page, "4", first=4)
    expect_stored("1234")


def test_a_double_click_or_a_held_key_answers_once(page, link, expect_stored):
    begin(page, link)
    button(page, "5").hover()
    for clicks in (1, 2):
        page.mouse.down(click_count=clicks)
        page.mouse.up(click_count=clicks)
        expect_trial(page, 2)
    for _ in range(3):
        page.keyboard.down("6")
        expect_trial(page, 3)
    page.keyboard.up("6")
    page.keyboard.press("Control+7")
    answer(page, "8", first=3)
    expect_stored("568")


def test_without_a_network_it_runs_on_and_holds_back_the_code(page, link, expect_stored):
    begin(page, link)
    page.wait_for_load_state("networkidle")
    page.context.set_offline(True)
    answer(page, "1234-5678")
    expect(heading(page)).to_have_text("Saving your answers")
    expect(page.get_by_role("status")).to_contain_text("No connection")
    assert "DONE42" not in page.content()
    expect_stored("")
    page.context.set_offline(False)
    expect_code(page)
    expect_stored("12345678")


def test_a_proxys_error_pages_lose_nothing(page, link, expect_stored):
    begin(page, link)
    for status in (200, 404, 502):
        page.route(ANSWERS, lambda route, _, s=status: route.fulfill(status=s, body="?"), times=1)
    answer(page, "1234-5678")
    expect_code(page)
    expect_stored("12345678")


def test_a_server_that_is_killed_and_restarted(page, server, link, expect_stored, start_again):
    answer(begin(page, link), "12")
    page.wait_for_load_state("networkidle")
    server.process.kill()
    server.process.wait()
    answer(page, "34-5678", first=3)
    expect(heading(page)).to_have_text("Saving your answers")
    start_again()
    expect(page.locator(".completion")).to_have_text("DONE42", timeout=60_000)
    expect_stored("12345678")


def test_a_shared_computer_tells_people_apart(page, study, library_folder):
    page.route("**/start", lambda route: (route.fetch(), route.abort()), times=1)
    answer(begin(page, study["open_link"]), "1")
    page.goto(study["open_link"])
    button(page, "That was me").click()
    expect_trial(page, 2)
    assert len(participants(library_folder, study)) == 1
    page.goto(study["open_link"])
    button(page, "I am someone else").click()
    button(page, "I agree to take part").click()
    expect(heading(page)).to_have_text("What you will do")
    assert [person["answered"] for person in participants(library_folder, study)] == [1, 0]


def test_prolific_on_a_phone(new_page, server, library_folder):
    study = new_study(server, prolific=True, size=512, attributes=["contrast"], stimuli=2)
    page = new_page(signed_in=False, color_scheme="dark", **PHONE)
    page.goto(study["open_link"])
    expect(page.get_by_text("open this study from Prolific")).to_be_visible()
    from_prolific = f"{study['open_link']}?PROLIFIC_PID=5f8a1c2b9d3e4f0a&STUDY_ID=1&SESSION_ID=2"
    begin(page, from_prolific)
    assert "PROLIFIC" not in page.url
    expect(page.locator("body")).to_have_css("background-color", "rgb(128, 128, 128)")
    for part in page.locator(".frame img, .choices button, .poles").all():
        expect(part).to_be_in_viewport(ratio=1)
    button(page, "4").tap()
    page.goto(from_prolific)
    expect_trial(page, 2)
    button(page, "9 = High contrast").tap()
    expect(page.get_by_role("link")).to_have_attribute(
        "href", "https://app.prolific.com/submissions/complete?cc=DONE42"
    )
    stored = [(r["value"], r["input"], r["shown_px"]) for r in answers(library_folder, study)]
    assert stored == [(4, "touch", 344), (9, "touch", 344)]


def test_a_small_screen_is_turned_away_and_a_large_one_calibrated(page, server, library_folder):
    study = new_study(server, min_screen_width=1000, size_mm=60)
    page.goto(study["open_link"])
    expect(heading(page)).to_have_text("This screen is too small")
    page.set_viewport_size({"width": 1000, "height": 600})  # the emulated screen follows it
    button(page, "I agree to take part").click()
    page.get_by_role("slider").fill("428")  # a card is 85.6 mm long, so 5 pixels a millimetre
    for title in ("Measure your screen", "What you will do", "The qualities", "Part 1"):
        go_on(page, title)
    expect_trial(page, 1)
    page.set_viewport_size({"width": 800, "height": 400})
    expect(heading(page)).to_have_text("This window is too small")
    page.set_viewport_size({"width": 800, "height": 600})
    answer(page, "5")
    (stored,) = wait_for(lambda: answers(library_folder, study))
    (person,) = participants(library_folder, study)
    assert stored["shown_px"] == 300
    assert json.loads(person["display"])["pixels_per_mm"] == pytest.approx(5)


def test_a_preview_stores_nothing_and_says_only_the_studys_words(page, server, library_folder):
    defaults = server.client.get("/studies/defaults").json()["texts"]
    study = new_study(
        server,
        opened=False,
        attributes=["contrast"],
        language="he",
        direction="rtl",
        questions=["gender"],
        practice_trials=1,
        texts=dict.fromkeys(defaults, "א") | {"continue": "ב", "agree": "ב", "consent": HOSTILE},
        wording={"contrast": dict.fromkeys(("name", "low", "high", "definition"), "ג")},
    )
    page.goto(study["open_link"])
    expect(page.get_by_role("button")).to_have_count(0)  # a draft admits nobody
    kept = page.evaluate("({ ...localStorage })")
    page.goto(study["preview_link"])
    expect(page.get_by_text(HOSTILE)).to_be_visible()
    assert page.evaluate("[document.documentElement.lang, document.dir]") == ["he", "rtl"]
    while not page.locator(".completion").count():
        if page.locator(".trial").count():
            page.keyboard.press("5")
        elif button(page, "ב").count():
            button(page, "ב").click()
        page.wait_for_timeout(40)
        words = page.evaluate("document.title + document.body.innerText").replace("PREVIEW", "")
        assert not any(letter.isascii() and letter.isalpha() for letter in words), words
    assert participants(library_folder, study) == []
    assert page.evaluate("({ ...localStorage })") == kept


def test_a_judging_study_asks_yes_or_no(page, server, library_folder):
    library = Library(Settings(data_dir=library_folder, database_url=None))
    prompts = ["Is it rough?", HOSTILE]
    items = [
        JudgingItem(texture["id"], "roughness", 2, prompt)
        for texture, prompt in zip(textures_in(server, "cloth"), prompts, strict=False)
    ]
    study = create_judging_study(library, "judged", items, repeats=0, questions=[])
    page.goto(study.open_link)
    button(page, "I agree to take part").click()
    go_on(page, "What you will do")
    go_on(page, "Part 1 of 1")
    for number in (1, 2):
        expect_trial(page, number)
        if heading(page).inner_text() == HOSTILE:
            button(page, "No").click()
        else:
            page.keyboard.press("y")
    expect(page.locator(".completion")).to_be_visible()
    with library.database.read() as connection:
        assert [each.yes for each in read_judgements(connection, study.id)] == [True, False]
    library.close()


def test_declining_stores_nothing_and_a_withdrawn_link_ends(page, server, study, library_folder):
    page.goto(study["open_link"])
    button(page, "I do not agree").click()
    expect(page.get_by_text("Nothing has been stored")).to_be_visible()
    assert participants(library_folder, study) == []
    begin(page, study["open_link"])
    (person,) = participants(library_folder, study)
    server.client.delete(f"/studies/{study['id']}/participants/{person['rater']}?confirm=true")
    answer(page, "1")
    expect(heading(page)).to_have_text("The study cannot go on")
    page.reload()
    expect(heading(page)).to_have_text("This link leads to no study.")
