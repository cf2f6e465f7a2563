"""What the text of one cell means."""

import re
import unicodedata

_GAPS = frozenset(
    {"", "na", "n/a", "n.a.", "#n/a", "<na>", "nan", "none", "null", ".", "-", "--", "\u2013"}
)
_FLAGS = {"no": False, "false": False, "0": False, "yes": True, "true": True, "1": True}
_NUMBER = r"(?P<number>[-+]?(?:\d+(?:[.,]\d*)?|[.,]\d+)(?:e[-+]?\d{1,2})?)"
# A label has no digits, so that "7 or 8" and dates are not read as their first number.
_LABEL = r"(?P<label>[^\W\d_][^\d()]*)"
_ANSWERS = (
    re.compile(rf"{_NUMBER}(?:[-\u2013\u2014:=.()\s]+{_LABEL}\)?)?", re.IGNORECASE),
    re.compile(rf"{_LABEL}\({_NUMBER}\)", re.IGNORECASE),
)
_LONGEST_ANSWER = 250

_MONTH = (
    "jan(?:uary)?|feb(?:ruary)?|mar(?:ch)?|apr(?:il)?|may|june?|july?|aug(?:ust)?"
    "|sep(?:t|tember)?|oct(?:ober)?|nov(?:ember)?|dec(?:ember)?"
)
_CHANGED_BY_SPREADSHEETS = re.compile(
    r"\s*[=+\-@\uff1d\uff0b\uff0d\uff20]|[\t\r#]|(?:true|false)$"
    rf"|(?=\D*\d)(?:[\d\s.,:/%$€£¥()+-]|{_MONTH}|(?<=\d)e(?=[-+]?\d)|(?<=[\d ])[ap]m?$)+$",
    re.IGNORECASE,
)


def is_gap(cell: str) -> bool:
    return cell.lower() in _GAPS


def read_answer(cell: str) -> tuple[float, str] | None:
    """The number and the label of "7", "7,5", "9 - High contrast" or "Rough (1)"."""
    if len(cell) > _LONGEST_ANSWER:
        return None
    text = unicodedata.normalize("NFKC", cell).replace("\u2212", "-")
    for pattern in _ANSWERS:
        if found := pattern.fullmatch(text):
            return float(found["number"].replace(",", ".")), (found["label"] or "").strip()
    return None


def read_flag(cell: str) -> bool | None:
    """A gap is no."""
    return False if is_gap(cell) else _FLAGS.get(cell.lower().removesuffix(".0"))


def read_count(cell: str) -> int | None:
    """None also for "1,000" and "1.000", which are 1 in one country and 1000 in another."""
    digits = re.sub(r"(?:\s|[.,](?!000))(?=\d{3}$)", "", cell)
    found = re.fullmatch(r"(\d{1,9})(?:[.,]00?)?", digits)
    return (int(found[1]) or None) if found else None


def guarded(text: str) -> str:
    """Puts an apostrophe before text that a spreadsheet would run, or make a number or a date."""
    return f"'{text}" if _CHANGED_BY_SPREADSHEETS.match(text.lstrip("'")) else text


def cleaned(cell: str) -> str:
    """Without padding, and without the apostrophe that `guarded` adds."""
    text = unicodedata.normalize("NFC", cell).strip("\ufeff\u200b\0").strip()
    return text[1:] if text.startswith("'") and guarded(text[1:]) == text else text
