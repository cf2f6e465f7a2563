"""An evaluation as files: its figures, its hits, and the sheet that judges fill in."""

import io
import json
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Literal

from texsense.errors import BadInput
from texsense.evaluation.retrieval.judgement_import import get_pooled_record
from texsense.evaluation.retrieval.options import ESTIMATES
from texsense.evaluation.retrieval.outcome import Evaluation, Record
from texsense.evaluation.retrieval.report import render_report
from texsense.evaluation.retrieval.stored import get_record
from texsense.ratings.files.writing import Cells, replacing, write_csv
from texsense.runtime.library import Library

Format = Literal["json", "csv", "html"]
MEDIA_TYPES: dict[Format, str] = {
    "json": "application/json",
    "csv": "text/csv",
    "html": "text/html",
}

_NO_INTERVAL = (None, None)


def format_of(path: Path) -> Format:
    if not path.parent.is_dir():
        raise BadInput(f"There is no folder {path.parent}.", field="file", mend="Create it first.")
    for format in MEDIA_TYPES:
        if path.suffix.lower() == f".{format}":
            return format
    raise BadInput(
        f"{path.name} names no format.", field="file", mend="End it in .html, .csv or .json."
    )


def export_to_path(library: Library, evaluation_id: int, path: Path) -> None:
    content = export_evaluation(library, get_record(library, evaluation_id), format_of(path))
    with replacing(path) as file:
        file.write(content)


def sheet_to_path(library: Library, evaluation_id: int, path: Path) -> None:
    if path.exists():  # it may be a sheet that someone has filled in
        raise BadInput(f"{path} exists.", field="file", mend="Choose another name.")
    if path.suffix.lower() != ".csv":
        raise BadInput("The sheet is a CSV file.", field="file", mend="End its name in .csv.")
    path.write_bytes(judging_sheet(get_pooled_record(library, evaluation_id)))


def export_evaluation(library: Library, record: Record, format: Format) -> bytes:
    if format == "html":
        return render_report(library, record).encode()
    if format == "csv":
        return _csv(_figure_rows(record.evaluation))
    # The link lets anyone answer, and this file is made to be passed on.
    whole = record.model_dump(mode="json", exclude={"evaluation": {"judging": {"link"}}})
    return json.dumps(
        whole["evaluation"] | {"hits": whole["queries"], "names": whole["names"]}
    ).encode()


def judging_sheet(record: Record) -> bytes:
    """The pooled hits in their shuffled order, with no word of the methods."""
    asked = record.asked
    rows: list[Cells] = [("query", "attribute", "image", "question", "judge", "meets")]
    rows += (
        (number, asked[number].attribute, record.names[hit], asked[number].question, None, None)
        for number, hit in record.pool
    )
    return _csv(rows)


def _figure_rows(evaluation: Evaluation) -> Iterator[Cells]:
    """A row with no attribute is over all of them. A lead is among the row's own candidates."""
    yield (
        *("group", "simulated", "judged_by", "raters", "method", "attribute", "k"),
        *("pap", "pap_low", "pap_high", "missing"),
        *("behind_perceptual", "behind_low", "behind_high", "candidates", "note"),
    )
    for group in evaluation.groups:
        start = (
            group.group,
            "yes" if group.simulated else "no",
            evaluation.judged_by,
            group.raters,
        )
        rows = {(k, "half" if k == ESTIMATES else "all"): m for k, m in group.methods.items()}
        rows |= {(key, "half"): method for key, method in group.halved.items()}
        for (key, candidates), method in rows.items():
            behind = method.behind_perceptual
            for k in evaluation.k:
                gap = (behind.pap[k], *(behind.interval[k] or _NO_INTERVAL)) if behind else ()
                yield (
                    *(*start, key, None, k, method.pap[k], *(method.interval[k] or _NO_INTERVAL)),
                    *(method.missing[k], *(gap or [None] * 3), candidates, method.parameters),
                )
                for attribute, own in method.attributes.items():
                    interval = own.interval[k] or _NO_INTERVAL
                    figures = (own.pap[k], *interval, *[None] * 4)
                    yield (*start, key, attribute, k, *figures, candidates, None)
        for key, reason in group.unavailable.items():
            yield (*start, key, *[None] * 10, f"Unavailable. {reason}")


def _csv(rows: Iterable[Cells]) -> bytes:
    file = io.BytesIO()
    write_csv(file, rows)
    return file.getvalue()
