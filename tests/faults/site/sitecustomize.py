"""Holds a thread of a real process at a chosen point. `tests/faults/traps.py` is the other end."""

import json
import os
import sys
import time
from collections import Counter
from contextlib import suppress
from pathlib import Path

import sqlalchemy as sa
from sqlalchemy.engine.default import DefaultDialect

FOLDER = Path(os.environ["TRAPS"])
passed = Counter()
statements = {}  # of the open transaction, by connection


def reach(point, *texts):
    for armed in FOLDER.glob(f"{point}-*.armed"):
        with suppress(FileNotFoundError):  # another thread was caught first
            trap = json.loads(armed.read_text())
            if any(trap["text"] in text for text in texts):
                passed[armed] += 1
                if passed[armed] > trap["skip"]:
                    caught = armed.rename(armed.with_suffix(f".{os.getpid()}"))
                    while caught.exists():
                        time.sleep(0.05)


@sa.event.listens_for(sa.Engine, "begin")
def begin(connection):
    statements[id(connection.connection.dbapi_connection)] = set()


@sa.event.listens_for(sa.Engine, "after_cursor_execute")
def executed(connection, _cursor, statement, *_):
    statements.setdefault(id(connection.connection.dbapi_connection), set()).add(statement)
    reach("statement", statement)


@sa.event.listens_for(sa.Engine, "handle_error")
def failed(context):
    reach("failure", context.statement or "")


def commit(_dialect, connection):
    ran = statements.pop(id(getattr(connection, "dbapi_connection", connection)), ())
    connection.commit()
    reach("commit", *ran)


def audit(event, args):
    if event == "os.rename" and not str(args[1]).startswith(str(FOLDER)):
        reach("rename", str(args[1]))
    elif event == "open" and str(args[0]).endswith(".lock"):
        reach("lock", str(args[0]))


DefaultDialect.do_commit = commit
sys.addaudithook(audit)
