import pytest
from hypothesis import given
from hypothesis import strategies as st

from texsense.ratings.files.cells import cleaned, guarded, read_answer


@pytest.mark.parametrize(
    ("cell", "number"),
    [
        ("7,5", 7.5),
        ("7.0E+00", 7),
        ("\uff17", 7),
        ("\u22122", -2),
        ("9 - High contrast", 9),
        ("1 (Non-random)", 1),
        ("Rough (1)", 1),
        ("5=neither", 5),
    ],
)
def test_answers(cell, number):
    assert read_answer(cell)[0] == number


@pytest.mark.parametrize("cell", ["2026-03-02", "7-8", "7/9", "1_0", "inf", "about 7", "7%", "3rd"])
def test_other_text_is_no_answer(cell):
    assert read_answer(cell) is None


@pytest.mark.parametrize(
    "text", ["=1+1", "+a", "-a", "@a", "001", "1-2", "1e5", "MARCH1", "3 pm", "TRUE", "5%", "#N/A"]
)
def test_text_that_spreadsheets_change_is_guarded(text):
    assert guarded(text) == f"'{text}"


@pytest.mark.parametrize("text", ["r1", "007.jpg", "NA", "may", "'tis", "e1", "p01", "木"])
def test_plain_text_is_left_alone(text):
    assert guarded(text) == text


@given(st.text("'=-01e.a# ").map(str.strip))
def test_guarding_is_undone_on_reading(text):
    assert cleaned(guarded(text)) == text
