"""A study as a table with one row a trial, and its codebook."""

import tomllib
import zipfile
from collections.abc import Iterator
from importlib.resources import files
from pathlib import Path
from typing import IO

import pandas as pd

from texsense.errors import BadInput
from texsense.ratings.counting import RATER
from texsense.ratings.files.writing import Cells, replacing, write_csv
from texsense.ratings.groups import is_simulated
from texsense.studies.results.dataset import Dataset

_ROWS_AT_ONCE = 20_000


def export_to_path(data: Dataset, path: Path) -> list[Path]:
    """A zip holds both tables. Beside a CSV goes NAME-codebook.csv. Returns what was written."""
    if path.suffix.lower() == ".zip":
        with replacing(path) as file:
            write_zip(data, file)
        return [path]
    if path.suffix.lower() != ".csv":
        raise BadInput(
            f"{path.name} names no format.", field="file", mend="End the name in .csv or .zip."
        )
    table, beside = trial_table(data), path.with_stem(f"{path.stem}-codebook")
    with replacing(path) as trials, replacing(beside) as codebook:
        write_csv(trials, _rows(table))
        write_csv(codebook, _codebook(data, table))
    return [path, beside]


def write_zip(data: Dataset, file: IO[bytes]) -> None:
    table = trial_table(data)
    with zipfile.ZipFile(file, "w") as archive:
        for name, rows in (("trials.csv", _rows(table)), ("codebook.csv", _codebook(data, table))):
            entry = zipfile.ZipInfo(name)  # undated, so that a snapshot gives the same bytes
            entry.compress_type, entry.external_attr = zipfile.ZIP_DEFLATED, 0o644 << 16
            with archive.open(entry, "w", force_zip64=True) as member:
                write_csv(member, rows)


def trial_table(data: Dataset) -> pd.DataFrame:
    """Of a detailed dataset. Excluded raters are there, and marked."""
    table = data.trials.rename(columns={"raw": "rating", "value": "value_1_to_9"})
    attributes = data.description.attributes
    for column, field in (("attribute_name", "name"), ("low_pole", "low"), ("high_pole", "high")):
        table[column] = table["attribute"].map({a.key: getattr(a, field) for a in attributes})
    table["group_name"] = table["group"].map({g.key: g.name for g in data.description.groups})
    table["simulated"] = is_simulated(data.group)
    if "trial" in table:
        table = table.sort_values([*RATER, "trial"], kind="stable")
        # The page holds this size on every screen and zoom, where the first calibration would not.
        size_mm = data.description.protocol and data.description.protocol.design["size_mm"]
        table["shown_mm"] = table["shown_px"].notna().map({True: size_mm})
        moments = pd.to_datetime(table["answered_at"].astype(float), unit="s")
        table["answered_at"] = moments.dt.strftime("%Y-%m-%dT%H:%M:%S.%f").str[:-3] + "Z"
    else:
        table = table.drop(columns="set", errors="ignore")
    kinds = {name: kind for name, (kind, _) in _columns().items() if name in table}
    numbers = [name for name, kind in kinds.items() if kind in ("0 or 1", "integer", "number")]
    return table[list(kinds)].astype(dict.fromkeys(numbers, float))


def _rows(table: pd.DataFrame) -> Iterator[Cells]:
    yield list(table)
    for start in range(0, len(table), _ROWS_AT_ONCE):
        yield from table[start : start + _ROWS_AT_ONCE].to_numpy(object, na_value=None).tolist()


def _codebook(data: Dataset, table: pd.DataFrame) -> Iterator[Cells]:
    """A row for each column, and then one for each value of a category."""
    labels = {
        "group": {group.key: group.name for group in data.description.groups},
        "attribute": {
            a.key: f"{a.name}, from {a.low} at 1 to {a.high} at 9. {a.definition}".strip()
            for a in data.description.attributes
        },
    }
    if protocol := data.description.protocol:
        labels |= protocol.choices
    yield "column", "type", "value", "meaning"
    for name, (kind, meaning) in _columns().items():
        if name in table:
            yield name, kind, None, meaning
            for value in sorted(table[name].dropna().unique()) if kind == "category" else ():
                yield name, kind, value, labels.get(name, {}).get(value)


def _columns() -> dict[str, list[str]]:
    return tomllib.loads(files(__package__).joinpath("codebook.toml").read_text("utf-8"))
