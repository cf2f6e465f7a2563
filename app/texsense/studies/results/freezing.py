"""Takes snapshots of a study's trials, exclusions and seeds, and reads them back."""

import time
from collections import defaultdict
from typing import Any

import pandas as pd
import sqlalchemy as sa

from texsense.errors import BadInput, Conflict
from texsense.ratings.counting import TYPES
from texsense.ratings.groups import is_simulated
from texsense.ratings.means import get_study_id
from texsense.ratings.wording import quoted
from texsense.runtime.database import in_batches
from texsense.runtime.library import Library
from texsense.runtime.names import checked_name
from texsense.studies.results.current import describe_now, in_order, load_trials, raters_of
from texsense.studies.results.listing import get_snapshot
from texsense.studies.results.records import Description, Snapshot
from texsense.studies.results.tables import snapshot_raters, snapshots


def take_snapshot(library: Library, study: str, name: str) -> Snapshot:
    name = checked_name(name, field="name")
    with library.database.read() as connection:
        study_id = get_study_id(connection, study)
        description = describe_now(connection, study_id)
        trials = load_trials(connection, study_id, detailed=True)
    simulated = trials["group"].isin(list(filter(is_simulated, trials["group"].unique())))
    if not simulated.all():  # a dry run is no part of people's result
        trials = trials[~simulated]
    # Packed outside the transaction, which would hold up participants' answers.
    packed = [
        {"group_key": group, "rater": rater, "answers": len(rows), "trials": _packed(rows)}
        for (group, rater), rows in trials.groupby(["group", "rater"])
    ]
    with library.database.change() as change:
        connection = change.connection
        remaining = raters_of(connection, study_id)  # less any who withdrew meanwhile
        if not (packed := [r for r in packed if (r["group_key"], r["rater"]) in remaining]):
            raise BadInput(
                f"The study {quoted(study)} has no raters' answers to freeze.", field="study"
            )
        if connection.scalar(sa.select(snapshots.c.id).filter_by(name=name)):
            raise Conflict(
                f"There is a snapshot {quoted(name)} already, and snapshots never change.",
                field="name",
                mend="Choose another name.",
            )
        record = sa.insert(snapshots).values(
            name=name,
            study_id=study_id,
            study=description.study,
            created_at=time.time(),
            description=description.model_dump(mode="json"),
            withdrawn_raters=0,
        )
        snapshot_id = connection.execute(record.returning(snapshots.c.id)).scalar_one()
        for batch in in_batches(packed, 100):
            connection.execute(sa.insert(snapshot_raters).values(snapshot_id=snapshot_id), batch)
        return get_snapshot(connection, name)


def thaw(
    connection: sa.Connection, name: str, study: str | None
) -> tuple[Snapshot, Description, pd.DataFrame]:
    snapshot = get_snapshot(connection, name, study)
    described = connection.scalar(sa.select(snapshots.c.description).filter_by(id=snapshot.id))
    columns: dict[str, list[Any]] = defaultdict(list, {column: [] for column in TYPES})
    raters = sa.select(*snapshot_raters.c["answers", "trials"]).filter_by(snapshot_id=snapshot.id)
    for count, packed in connection.execute(raters):
        for column, cells in packed.items():
            columns[column] += cells if isinstance(cells, list) else [cells] * count
    return snapshot, Description.model_validate(described), in_order(pd.DataFrame(columns))


def delete_snapshot(library: Library, name: str, study: str | None = None) -> Snapshot:
    with library.database.write() as connection:
        snapshot = get_snapshot(connection, name, study)
        connection.execute(sa.delete(snapshots).filter_by(id=snapshot.id))
    return snapshot


def _packed(rows: pd.DataFrame) -> dict[str, Any]:
    """A column with one value throughout is kept as that value."""
    columns = rows.to_numpy(object, na_value=None).T.tolist()
    return {
        name: cells[0] if len(set(cells)) == 1 else cells
        for name, cells in zip(rows.columns, columns, strict=True)
    }
