"""The textures and attributes that an evaluation can use, with their ratings."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd
import sqlalchemy as sa

from texsense.catalog.browse import Texture, get_collection_id, get_textures
from texsense.catalog.tables import textures
from texsense.errors import BadInput, TooLarge
from texsense.evaluation.retrieval.copies import merge_copied_pictures
from texsense.evaluation.retrieval.held_out import Votes
from texsense.evaluation.retrieval.options import Options
from texsense.evaluation.retrieval.ranking import Floats
from texsense.ratings.attributes import HIGHEST, LOWEST, Attribute, get_attribute, list_attributes
from texsense.ratings.counting import RATER, load_answers
from texsense.ratings.groups import Group, get_group
from texsense.ratings.means import get_study_id, is_rated, rating_totals
from texsense.ratings.wording import counted, listed
from texsense.runtime.library import Library

MAX_TEXTURES = 5000
# Identical pictures are one, or a target would find itself.
_CELL = ["digest", "attribute"]
_SCALE = ["attribute", "scale_min", "scale_max"]


@dataclass(frozen=True)
class Rated:
    group: Group
    textures: list[Texture]
    attributes: list[Attribute]
    # One row a texture and one column an attribute, with no gaps.
    means: Floats
    counts: Floats
    # The rows of `load_answers` behind them, with the `cell` of each. Published means have none.
    answers: pd.DataFrame
    notes: list[str]

    def votes(self) -> Votes:
        by_rater = self.answers.assign(person=self.answers.groupby(RATER).ngroup())
        votes = by_rater.groupby(["cell", "person"], as_index=False)["value"].mean()
        shape = (len(self.textures), len(self.attributes))
        return Votes(shape, *(votes[name].to_numpy() for name in ("cell", "person", "value")))

    def point_sizes(self) -> Floats:
        """For each attribute, one point of the scale that most answers used, on the 1-9 scale."""
        scales = [self._usual_scales[attribute.key] for attribute in self.attributes]
        return np.array([(HIGHEST - LOWEST) / (high - low) for low, high in scales])

    def describe_scales(self) -> str:
        usual = sorted({f"{low:g}-{high:g}" for low, high in self._usual_scales.values()})
        mixed = len(self.answers.drop_duplicates(_SCALE)) > len(self.attributes)
        rule = ", which most of an attribute's answers used" if mixed else ""
        return f"The tolerance is in points of the scale {' or '.join(usual)}{rule}."

    @cached_property
    def _usual_scales(self) -> dict[str, tuple[float, float]]:
        rarest_first = self.answers.groupby(_SCALE).size().sort_values(kind="stable").index
        return {key: (low, high) for key, low, high in rarest_first}


def load_rated(library: Library, options: Options) -> list[Rated]:
    """One for each group."""
    wanted = sa.select(textures.c.id, textures.c.digest).where(is_rated())
    with library.database.read() as connection:
        if name := options.collection:
            wanted = wanted.filter_by(collection_id=get_collection_id(connection, name))
        images = pd.DataFrame(connection.execute(wanted).all(), columns=["texture_id", "digest"])
    images = merge_copied_pictures(library, images)
    with library.database.read() as connection:
        if options.judged_by == "people":  # who judge one pool of hits, from the same textures
            return _rated_by_all(connection, options.groups, images, options)
        return [_rated_by_all(connection, [key], images, options)[0] for key in options.groups]


def _rated_by_all(
    connection: sa.Connection, keys: Sequence[str], images: pd.DataFrame, options: Options
) -> list[Rated]:
    study_id = get_study_id(connection, options.study) if options.study else None
    groups = [get_group(connection, key) for key in keys]
    answers = [
        load_answers(connection, group=g.key, study_id=study_id).merge(images) for g in groups
    ]
    totals = [_totals(connection, group, study_id, images) for group in groups]
    enough = [
        _with_two_raters(group, own) if options.judged_by == "held-out" else total.votes > 0
        for group, own, total in zip(groups, answers, totals, strict=True)
    ]
    usable = pd.concat(enough, axis=1).eq(True).all(axis=1).unstack(fill_value=False)
    attributes, notes = _attributes(connection, usable, options)
    columns = [attribute.key for attribute in attributes]
    complete = usable.index[usable.reindex(columns=columns, fill_value=False).all(axis=1)]
    _check_count(len(complete), options)
    if lacking := len(usable) - len(complete):
        notes.append(f"Left out, for too few ratings: {counted(lacking, 'texture')}.")
    by_image = pd.concat(totals).groupby("digest")
    firsts = by_image.first_id.min()[complete].sort_values()
    if (by_image.last_id.max()[firsts.index] > firsts).any():
        notes.append("Textures with identical pictures count as one.")
    found = get_textures(connection, firsts.tolist())
    cells = pd.MultiIndex.from_product([firsts.index, columns], names=_CELL)
    places = pd.DataFrame({"cell": range(len(cells))}, cells).reset_index()
    shape = (len(firsts), len(columns))
    return [
        Rated(
            group,
            [found[texture_id] for texture_id in firsts],
            attributes,
            (total.total / total.votes)[cells].to_numpy(float).reshape(shape),
            total.votes[cells].to_numpy(float).reshape(shape),
            own.merge(places),
            notes,
        )
        for group, own, total in zip(groups, answers, totals, strict=True)
    ]


def _totals(
    connection: sa.Connection, group: Group, study_id: int | None, images: pd.DataFrame
) -> pd.DataFrame:
    rows = rating_totals(connection, group=group.key, study_id=study_id)
    totals = pd.DataFrame(rows, columns=["texture_id", "attribute", "total", "votes"]).merge(images)
    if totals.empty:
        raise BadInput(
            f"The group {group.key!r} has no ratings here, and estimates can't judge themselves.",
            field="group",
            mend="Run a study or import ratings, with two raters or more for each texture.",
        )
    ids = {"first_id": ("texture_id", "min"), "last_id": ("texture_id", "max")}
    cells = totals.astype({"total": float, "votes": float}).groupby(_CELL)
    return cells.agg(total=("total", "sum"), votes=("votes", "sum"), **ids)


def _with_two_raters(group: Group, answers: pd.DataFrame) -> pd.Series:
    enough = answers.drop_duplicates(_CELL + RATER).groupby(_CELL).size() > 1
    if not enough.any():
        has = "only published means" if answers.empty else "a single rater for each texture"
        raise BadInput(
            f"The group {group.key!r} has {has}, so the same ratings would both rank and judge.",
            field="group",
            mend="Import each rater's own answers, with two raters or more for each texture, "
            "or have people judge the hits (--judged-by people).",
        )
    return enough


def _attributes(
    connection: sa.Connection, usable: pd.DataFrame, options: Options
) -> tuple[list[Attribute], list[str]]:
    if options.attributes:
        named = [get_attribute(connection, name) for name in options.attributes]
        return list(dict.fromkeys(named)), []
    counts = usable.sum()
    rare = counts.index[2 * counts < counts.max()].tolist()
    kept = [a for a in list_attributes(connection) if a.key in counts and a.key not in rare]
    return kept, [f"Left out, as few textures are rated on them: {listed(rare)}."] if rare else []


def _check_count(count: int, options: Options) -> None:
    narrow = "Choose one study, one collection or some attributes."
    if count <= max(options.k):
        who = "two raters or more" if options.judged_by == "held-out" else "every group"
        raise BadInput(
            f"PAP@{max(options.k)} needs {max(options.k) + 1} textures that {who} rated on all "
            f"the attributes, and there are {count}.",
            field="k",
            mend=f"Rate more textures, or lower K. {narrow}",
        )
    if count > MAX_TEXTURES:
        raise TooLarge(
            f"{count:,} rated textures are over an evaluation's limit of {MAX_TEXTURES:,}.",
            field="group",
            mend=narrow,
        )
