"""The rule for names that users give to collections, labels, studies and the like."""

import unicodedata

from texsense.errors import BadInput

MAX_NAME_LENGTH = 200


def is_printable(text: str) -> bool:
    """False for control characters, and for the surrogates that stand in for undecodable bytes."""
    return not any(unicodedata.category(character) in ("Cc", "Cs") for character in text)


def checked_name(text: str, *, field: str) -> str:
    name = unicodedata.normalize("NFC", text).strip()
    if not name or len(name) > MAX_NAME_LENGTH or not is_printable(name):
        raise BadInput(
            f"The {field} {text[:40]!r} is empty, too long or holds control characters.",
            field=field,
            mend=f"Use 1 to {MAX_NAME_LENGTH} printable characters.",
        )
    return name
