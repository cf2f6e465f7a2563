"""Brings one group's predictor and estimates up to date."""

from collections.abc import Callable, Sequence
from functools import cached_property, partial

import numpy as np

from texsense.estimates import bases
from texsense.estimates.backbone import Backbone
from texsense.estimates.fitting import fit_predictor
from texsense.estimates.predictor import Card, Floats, Predictor, join_features
from texsense.estimates.rated import RatedImages, load_rated
from texsense.estimates.records import (
    Record,
    add_estimates,
    get_predictor,
    get_record,
    replace_predictor,
)
from texsense.estimates.staleness import images_to_estimate, inputs_of
from texsense.features.cache import Vector, read_features
from texsense.features.measures import MEASURES
from texsense.ratings.groups import ALL, PERSONAL, SIMULATED, Group
from texsense.runtime.database import in_batches
from texsense.runtime.library import Library
from texsense.vision.regression.kernels import Matrix

Progress = Callable[[str, int, int], None]

_IMAGES_AT_ONCE = 1000


class Refit:
    def __init__(
        self, library: Library, backbone: Backbone, group: Group, progress: Progress
    ) -> None:
        self._library = library
        self._backbone = backbone
        self._group = group
        self._progress = progress

    def run(self, *, force: bool) -> bool:
        """Whether it fitted again, rather than only estimating new images."""
        database, key = self._library.database, self._group.key
        with database.read() as connection:
            record, predictor = get_record(connection, key), get_predictor(connection, key)
            rated = load_rated(connection, key)
            inputs = inputs_of(connection, self._library.settings, self._group, rated)
            lacking = images_to_estimate(connection, lacking_in=key) if predictor else []
        other_weights = lacking and record.descriptor and record.descriptor != self._backbone.key
        if inputs != record.inputs or other_weights or (force and inputs):
            record, predictor = self._fit(rated, inputs)
            with database.read() as connection:
                digests = images_to_estimate(connection)
            by_digest = self._estimate(record, predictor, digests) if predictor else {}
            with database.change() as change:
                replace_predictor(change, key, record, predictor, by_digest)
            return True
        if predictor and lacking:
            by_digest = self._estimate(record, predictor, lacking)
            with database.change() as change:
                add_estimates(change, key, record, by_digest)
        return False

    def _fit(self, rated: RatedImages, inputs: str) -> tuple[Record, Predictor | None]:
        card = Card(rated_textures=rated.counts)
        rated = rated.worth_fitting()
        measures = self._measures(rated.digests)
        # A dry run is not worth a download, or a pass of the backbone over the whole library.
        descriptor = self._backbone.key if measures and self._group.kind != SIMULATED else None

        def report(done: int) -> None:
            self._progress("Reading rated textures", done, len(measures))

        vectors = self._backbone.of_images(list(measures), report) if descriptor else {}
        usable = vectors or measures
        rated = rated.only([row for row, digest in enumerate(rated.digests) if digest in usable])
        if not rated.digests:
            return Record(inputs, None, card), None
        measured = _stack(measures, rated.digests)
        card.checks, predictor = fit_predictor(
            join_features(measured, _stack(vectors, rated.digests) if vectors else None),
            rated.attributes,
            rated.means,
            rated.votes,
            self._bases(rated.digests, measured, rated.attributes),
            partial(self._progress, f"Learning from {self._group.name}"),
        )
        card.features = "backbone" if vectors else "measures"
        needs_backbone = vectors and len(predictor.rated)
        record = Record(inputs, descriptor if needs_backbone else None, card)
        return record, predictor if card.attributes else None

    def _estimate(
        self, record: Record, predictor: Predictor, digests: Sequence[str]
    ) -> dict[str, Floats]:
        by_digest: dict[str, Floats] = {}
        if self._group.kind == PERSONAL:
            digests = self._known_to_all(digests)

        def report(more: int) -> None:
            self._progress(
                f"Estimating for {self._group.name}", len(by_digest) + more, len(digests)
            )

        for batch in in_batches(digests, _IMAGES_AT_ONCE):
            report(0)
            measures = self._measures(batch)
            if not (present := list(measures)):
                continue
            measured, embedded = _stack(measures, present), None
            if record.descriptor:
                vectors = self._backbone.of_images(present, report)
                unknown = np.full(len(predictor.centre) - measured.shape[1], np.nan, np.float32)
                embedded = np.stack([vectors.get(digest, unknown) for digest in present])
            starts = self._bases(present, measured, record.card.attributes)
            rows = np.hstack(predictor.predict(join_features(measured, embedded), starts))
            by_digest.update(zip(present, rows, strict=True))
        return by_digest

    def _known_to_all(self, digests: Sequence[str]) -> Sequence[str]:
        """An image that arrived after `all` had its turn waits for the next job."""
        with self._library.database.read() as connection:
            if not get_record(connection, ALL).card.attributes:
                return digests
            return sorted(set(digests) - set(images_to_estimate(connection, lacking_in=ALL)))

    def _measures(self, digests: Sequence[str]) -> dict[str, Vector]:
        with self._library.database.read() as connection:
            return read_features(connection, MEASURES, digests)

    def _bases(self, digests: Sequence[str], measures: Matrix, attributes: Sequence[str]) -> Floats:
        columns = bases.prior_columns(measures)
        if self._group.kind == PERSONAL:
            with self._library.database.read() as connection:
                columns = bases.with_pooled_estimates(connection, digests, columns)
            columns = bases.with_means(self._pooled_ratings, digests, columns)
        return bases.as_table(columns, attributes, len(digests))

    @cached_property
    def _pooled_ratings(self) -> RatedImages:
        with self._library.database.read() as connection:
            return load_rated(connection, ALL)


def _stack(vectors: dict[str, Vector], digests: Sequence[str]) -> Matrix:
    return np.stack([vectors[digest] for digest in digests])
