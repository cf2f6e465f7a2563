"""A design's fields, from a JSON file and from FIELD=VALUE arguments."""

import json
from pathlib import Path
from typing import Any

from texsense.errors import BadInput

_LISTS = ("attributes", "groups", "questions", "texture_ids", "examples")


def given_fields(file: Path | None, pairs: list[str] | None) -> dict[str, Any]:
    """Values stay text, which the design converts. Dots reach into texts, wording and examples."""
    fields = _read(file) if file else {}
    for pair in pairs or []:
        name, equals, text = pair.partition("=")
        *outer, last = path = name.split(".")
        target = fields
        for key in outer:
            target = target.setdefault(key, {}) if isinstance(target, dict) else target
        if not equals or not isinstance(target, dict):
            raise BadInput(
                f"{pair[:40]!r} sets no field.", field=name, mend="Write it like set_size=10."
            )
        listed = [part.strip() for part in text.split(",") if part.strip()]
        target[last] = None if text == "null" else listed if path[0] in _LISTS else text
    return fields


def _read(file: Path) -> dict[str, Any]:
    mend = "`texsense studies defaults` prints one to start from."
    try:
        fields = json.loads(file.read_bytes())
    except ValueError as error:
        raise BadInput(f"{file.name} is not JSON: {error}.", field="design", mend=mend) from error
    if not isinstance(fields, dict):
        raise BadInput(f"{file.name} holds no JSON object.", field="design", mend=mend)
    return fields
