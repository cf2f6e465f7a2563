"""Small JSON files that several processes share."""

import hashlib
import json
import uuid
from collections.abc import Callable
from pathlib import Path
from typing import Any


def fingerprint(*parts: object) -> str:
    return hashlib.sha256(json.dumps(parts, default=str).encode()).hexdigest()[:32]


def read_record(path: Path) -> Any:
    """None for a file that is missing or damaged, since every record can be made again."""
    try:
        return json.loads(path.read_bytes())
    except (FileNotFoundError, ValueError):
        return None


def write_record(path: Path, record: object) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    draft = path.with_suffix(f".{uuid.uuid4().hex}.draft")
    draft.write_text(json.dumps(record, indent=1))
    draft.replace(path)


def remembered(path: Path, compute: Callable[[], Any]) -> Any:
    record = read_record(path)
    if record is None:
        record = compute()
        write_record(path, record)
    return record
