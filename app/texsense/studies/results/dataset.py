"""The answers that a result rests on, from the library as it is now or from a snapshot."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Self

import pandas as pd

from texsense.errors import BadInput
from texsense.ratings.attributes import Attribute
from texsense.ratings.counting import RATER
from texsense.ratings.groups import ALL, OBSERVERS, SIMULATED, Group, group_key_for, is_simulated
from texsense.ratings.means import get_study_id
from texsense.ratings.wording import counted, quoted
from texsense.runtime.library import Library
from texsense.studies.results.current import describe_now, load_trials
from texsense.studies.results.freezing import thaw
from texsense.studies.results.records import Description, Scope, Selection, Snapshot

_POOLS = {ALL: OBSERVERS, SIMULATED: SIMULATED}


@dataclass(frozen=True)
class Dataset:
    description: Description
    # With excluded raters, and with trials that are not ratings, whose `value` is NaN.
    trials: pd.DataFrame
    snapshot: Snapshot | None
    group: str = ALL

    def of_group(self, group: str) -> Self:
        members = [each.key for each in _members(self.description, group)]
        return replace(self, trials=self.trials[self.trials["group"].isin(members)], group=group)

    @cached_property
    def answers(self) -> pd.DataFrame:
        """Those that count."""
        trials = self.trials
        return trials[~trials["excluded"] & trials["value"].notna()].astype({"texture_id": "int64"})

    @cached_property
    def groups(self) -> list[Group]:
        keys = set(self.answers["group"].unique())
        return [group for group in self.description.groups if group.key in keys]

    @cached_property
    def attributes(self) -> list[Attribute]:
        keys = set(self.answers["attribute"].unique())
        return [attribute for attribute in self.description.attributes if attribute.key in keys]

    @cached_property
    def published(self) -> set[str]:
        """The attributes that have published means in this group."""
        groups = {self.group, *(each.key for each in _members(self.description, self.group))}
        return {key for group in groups for key in self.description.published.get(group, ())}

    @cached_property
    def scope(self) -> Scope:
        raters = self.trials.drop_duplicates(RATER)
        return Scope(
            study=self.description.study,
            snapshot=self.snapshot,
            group=self.group,
            simulated=is_simulated(self.group),
            raters=int((~raters["excluded"]).sum()),
            excluded_raters=int(raters["excluded"].sum()),
            textures=self.answers["texture_id"].nunique(),
            answers=len(self.answers),
            notes=self._notes(),
        )

    @property
    def file_stem(self) -> str:
        parts = self.description.study, self.snapshot and self.snapshot.name, self.group
        return "-".join(part for part in parts if part and part != ALL)

    def _notes(self) -> list[str]:
        notes = []
        if is_simulated(self.group):
            notes.append("These raters are simulated. Nothing here is a finding about people.")
        if self.snapshot and self.snapshot.purged_at:
            notes.append(
                f"{counted(self.snapshot.withdrawn_raters, 'rater')} withdrew after this snapshot "
                "was taken. Their data are gone from it, so its results have changed."
            )
        if self.published:
            notes.append("Published means are left out: statistics need each rater's answers.")
        if self.answers.empty:
            notes.append("There are no raters' ratings that count here.")
        return notes


def open_dataset(library: Library, selection: Selection, *, detailed: bool = False) -> Dataset:
    """`detailed` adds what only exports and reports need. Snapshots always hold that."""
    if detailed and selection.study is None and selection.snapshot is None:
        raise BadInput("No study is named.", field="study", mend="Name a study or a snapshot.")
    with library.database.read() as connection:
        if selection.snapshot is not None:
            snapshot, description, trials = thaw(connection, selection.snapshot, selection.study)
            group = _group_key(description, selection.group)
        else:
            study_id = (
                None if selection.study is None else get_study_id(connection, selection.study)
            )
            snapshot, description = None, describe_now(connection, study_id)
            group = _group_key(description, selection.group)
            only = group if selection.group and group != SIMULATED else None
            trials = load_trials(connection, study_id, group=only, detailed=detailed)
    everyone = Dataset(description, trials, snapshot)
    chosen = everyone.of_group(group)
    if not selection.group and chosen.trials.empty:
        simulated = everyone.of_group(SIMULATED)
        return chosen if simulated.trials.empty else simulated
    return chosen


def _group_key(description: Description, name: str | None) -> str:
    key, known = group_key_for(name or ALL), [group.key for group in description.groups]
    if key not in _POOLS and key not in known:
        raise BadInput(
            f"There is no group {quoted(name or '')}.",
            field="group",
            mend=f"Use one of {', '.join(known)}.",
        )
    return key


def _members(description: Description, key: str) -> list[Group]:
    return [g for g in description.groups if g.key == key or g.kind == _POOLS.get(key)]
