"""Small JSON files that several processes share."""

import hashlib
import json
import uuid
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import Any


def fingerprint(*parts: object) -> str:
    return hashlib.sha256(json.dumps(parts, default=str).encode()).hexdigest()[:32]


def read_record(path: Path) -> Any:
    """None for a file that is missing or damaged, since every record can be made again."""
    try:
        stored = json.loads(path.read_bytes())
        return stored["record"] if stored["checksum"] == fingerprint(stored["record"]) else None
    except FileNotFoundError, ValueError, KeyError, TypeError:
        return None


def write_record(path: Path, record: object) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    draft = path.with_suffix(f".{uuid.uuid4().hex}.draft")
    try:
        draft.write_text(json.dumps({"record": record, "checksum": fingerprint(record)}, indent=1))
        draft.replace(path)
    finally:
        draft.unlink(missing_ok=True)


def remembered(path: Path, compute: Callable[[], Any]) -> Any:
    record = read_record(path)
    if record is None:
        record = compute()
        with suppress(OSError):  # a full disk must not stop a classification
            write_record(path, record)
    return record
