"""Ranks with every method, and has held-out raters judge or prepares the hits for people."""

from collections.abc import Callable
from functools import partial

import numpy as np

from texsense.catalog.browse import Texture
from texsense.errors import Unavailable
from texsense.evaluation.retrieval import people
from texsense.evaluation.retrieval.baselines import distances_by_descriptor
from texsense.evaluation.retrieval.estimated import rank_by_estimates
from texsense.evaluation.retrieval.held_out import Judged, judge_by_held_out
from texsense.evaluation.retrieval.options import CHANCE, ESTIMATES, PERCEPTUAL, Options
from texsense.evaluation.retrieval.outcome import (
    Evaluation,
    GroupResult,
    MethodResult,
    Query,
    Record,
    method_name,
)
from texsense.evaluation.retrieval.ranking import (
    Floats,
    Hits,
    min_max,
    nearest_by,
    nearest_others,
    random_halves,
    random_others,
)
from texsense.evaluation.retrieval.rated import Rated
from texsense.evaluation.retrieval.scoring import score, spread_of
from texsense.evaluation.retrieval.stimuli import choose_stimuli
from texsense.ratings.counting import RATER
from texsense.ratings.groups import is_simulated
from texsense.ratings.wording import counted
from texsense.runtime.library import Library

Progress = Callable[[str, int, int], None]

_BY_PEOPLE = (
    "People judge each hit without knowing which method found it, and the majority decides. A "
    "hit with no answer, or with a tie, is missing and counts neither way."
)
_HALF_SEARCHED = (
    "Estimates search only the target's half of the textures, so that their predictor has seen no "
    "rating of the target or of a candidate. Fewer candidates hold fewer close matches."
)


def evaluate(library: Library, groups: list[Rated], options: Options, progress: Progress) -> Record:
    runs = [_GroupRun(library, rated, options, progress) for rated in groups]
    held_out = options.judged_by == "held-out"
    queries = []
    for run in runs:
        run.rank_without_ratings()
        queries += run.judge_by_held_out() if held_out else run.ask_people(_pooled(groups))
    first, *compared = (run.result for run in runs)
    evaluation = Evaluation(
        **dict(first),
        compared=compared,
        judged_by=options.judged_by,
        k=options.k,
        options=options,
        protocol=_held_out_protocol(options) if held_out else _BY_PEOPLE,
    )
    return Record(
        evaluation=evaluation,
        queries=queries,
        names=_names([texture for rated in groups for texture in rated.textures]),
        parameters={run.result.group: run.parameters for run in runs},
        pool=[] if held_out else people.pool_hits(queries, options.seed),
    )


def _names(textures: list[Texture]) -> dict[int, str]:
    """A name alone is enough only within one collection."""
    several = len({texture.collection for texture in textures}) > 1
    return {t.id: f"{t.collection}/{t.name}" if several else t.name for t in textures}


def _pooled(groups: list[Rated]) -> Floats:
    return np.asarray(np.average([g.means for g in groups], 0, [g.counts for g in groups]))


def _held_out_protocol(options: Options) -> str:
    return (
        "Each set's raters are split in two. One half builds the library and the other judges it, "
        "and then they swap. Every texture is a target. A hit meets its query on an attribute when "
        "the judges' means for it and for the target differ by at most "
        f"{options.tolerance:g} on the answers' own scale. Figures are averages over the "
        f"attributes, the targets and {counted(options.splits, 'split')}. They rise with the "
        "number of raters, so read them beside chance. They are not comparable with the retrieval "
        "paper's Table 2, where people judged the hits."
    )


class _GroupRun:
    def __init__(
        self, library: Library, rated: Rated, options: Options, progress: Progress
    ) -> None:
        self._library, self._rated, self._options = library, rated, options
        self._progress = progress
        self._ids = np.array([texture.id for texture in rated.textures])
        with library.database.read() as connection:
            self._stimuli = choose_stimuli(connection, rated, options)
        self._rankings: dict[str, Hits] = {}
        # The estimates' candidates, and what each method finds among them.
        self._halves = random_halves(len(self._ids), options.seed)
        self._halved: dict[str, Hits] = {}
        self.parameters = {PERCEPTUAL: "Mean ratings, min-max normalized, by Euclidean distance."}
        self.result = GroupResult(
            group=rated.group.key,
            group_name=rated.group.name,
            simulated=is_simulated(rated.group.key),
            textures=len(rated.textures),
            queries=len(rated.textures),
            raters=len(rated.answers.drop_duplicates(RATER)) or None,
            raters_per_texture=spread_of(rated.counts),
            attributes={a.key: f"{a.name} ({a.low} to {a.high})" for a in rated.attributes},
            stimuli=self._stimuli.description,
            grey=self._stimuli.grey,
            notes=list(rated.notes),
        )

    def rank_without_ratings(self) -> None:
        """A method that can't run is reported, and the others go on."""
        for key in self._options.methods:
            report = partial(self._progress, f"{self.result.group_name}: {method_name(key)}")
            report(0, len(self._ids))
            try:
                self._rank(key, report)
            except Unavailable as error:
                self.result.unavailable[key] = str(error)
        if ESTIMATES in self._rankings:
            self.result.notes.insert(0, _HALF_SEARCHED)

    def _rank(self, key: str, report: Callable[[int, int], None]) -> None:
        library, rated, count = self._library, self._rated, max(self._options.k)
        if key == ESTIMATES:
            hits, about = rank_by_estimates(library, rated, count, self._halves, report)
            self._rankings[key] = self._halved[key] = hits
        else:
            apart, about = distances_by_descriptor(
                library, key, rated.textures, self._stimuli, report
            )
            self._rankings[key] = nearest_by(apart, count)
            if len(apart) // 2 > count:
                self._halved[key] = nearest_by(apart, count, self._halves)
        self.parameters[key] = about

    def judge_by_held_out(self) -> list[Query]:
        rated, options, result = self._rated, self._options, self.result
        votes = rated.votes()
        judge = partial(
            judge_by_held_out,
            votes,
            tolerances=options.tolerance * rated.point_sizes(),
            ks=options.k,
            splits=options.splits,
            seed=options.seed,
            on_progress=partial(self._progress, f"{result.group_name}: judging"),
        )
        self.parameters[CHANCE] = "The exact average of a hit drawn from all the candidates."
        judged = judge(self._rankings)
        result.methods = self._scored(judged)
        if ESTIMATES in self._halved:
            result.halved = self._scored(judge(self._halved, halves=self._halves))
        result.raters_per_texture = spread_of(np.bincount(votes.cells))
        result.notes.append(rated.describe_scales())
        if options.splits > 1:
            low, high = f"{min(judged.by_split):.1%}", f"{max(judged.by_split):.1%}"
            spread = f"stays at {low}" if low == high else f"runs from {low} to {high}"
            result.notes.append(
                f"From split to split, the perceptual library's PAP@{max(options.k)} {spread}. "
                "The intervals allow for other targets, not for other raters."
            )
        examples = judged.examples.items()
        return [
            Query(
                group=result.group,
                number=row + 1,
                target=target,
                hits={key: self._ids[hits[row]].tolist() for key, (hits, _) in examples},
                met={key: met[row].round(3).tolist() for key, (_, met) in examples},
            )
            for row, target in enumerate(self._ids)
        ]

    def _scored(self, judged: Judged) -> dict[str, MethodResult]:
        options, attributes = self._options, list(self.result.attributes)
        return score(judged.tallies, self.parameters, attributes, options.k, options.seed)

    def ask_people(self, wanted: Floats) -> list[Query]:
        """Every group gets the same queries. `wanted` holds the means of all of them together."""
        rated, options, count = self._rated, self._options, max(self._options.k)
        rankings = {
            PERCEPTUAL: nearest_others(min_max(rated.means), count),
            **self._rankings,
            CHANCE: random_others(len(self._ids), count, options.seed),
        }
        self.parameters[CHANCE] = "Other textures, drawn at random."
        self.result.queries = options.queries * len(rated.attributes)
        rows = people.choose_targets(len(self._ids), self.result.queries, options.seed)
        columns = np.arange(len(rows)) // options.queries
        return [
            Query(
                group=rated.group.key,
                number=place + 1,
                target=self._ids[row],
                asked=people.ask(rated.attributes[column], wanted[row, column]),
                hits={key: self._ids[hits[row]].tolist() for key, hits in rankings.items()},
            )
            for place, (row, column) in enumerate(zip(rows, columns, strict=True))
        ]
