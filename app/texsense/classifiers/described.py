"""A data set's features, worked out once for every split and candidate that needs them."""

import shutil
import tempfile
import weakref
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from functools import partial
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from texsense.classifiers.method import Recipe
from texsense.classifiers.pace import Progress, paced
from texsense.classifiers.shelf import OnDemand, Shelf
from texsense.errors import TexsenseError
from texsense.features.describing import Row, describer_for, features_of
from texsense.features.extraction import Reader, finite
from texsense.features.network_part import NetworkDescriptor
from texsense.runtime.library import Library
from texsense.vision.backbones.extractor import Extractor
from texsense.vision.backbones.weights import find_weights
from texsense.vision.decoding import decode
from texsense.vision.parts import Descriptor, Vector

Rows = dict[str, Vector] | Shelf


class TunedNetwork:
    """A backbone as one training set left it. Its files go when it does."""

    def __init__(
        self, library: Library, network: NetworkDescriptor, checkpoint: bytes, scratch: Path
    ) -> None:
        folder = Path(tempfile.mkdtemp(dir=scratch))
        weakref.finalize(self, shutil.rmtree, folder, ignore_errors=True)
        self.file = folder / "weights.safetensors"
        self.file.write_bytes(checkpoint)
        settings = library.settings
        self.extractor = Extractor(
            network.spec(self.file),
            device=settings.device,
            exact=settings.float32,
            cache_dir=folder,
        )


class Described:
    """Holds nothing that was learnt from labels, so every split can share it."""

    def __init__(
        self,
        library: Library,
        recipe: Recipe,
        readers: Mapping[str, Reader],
        weights: Path | None,
        on_progress: Progress,
        scratch: Path,
    ) -> None:
        self.recipe = recipe
        self.on_progress = on_progress
        self.failed: dict[str, TexsenseError] = {}
        # Those that the job has yet to run, for the time that it says is left.
        self.tunings_left = 1
        self._library = library
        self._readers = readers
        self._weights = weights
        self._scratch = scratch
        self._rows: dict[Descriptor, Rows] = {}
        if recipe.learner:
            self._try_decoding()
            return
        for _, candidate in recipe.candidates():
            for descriptor in candidate.descriptors:
                if descriptor not in self._rows:
                    self._rows[descriptor] = self._extract(descriptor)

    def rows(
        self, recipe: Recipe, digests: Sequence[str], tuned: TunedNetwork | None
    ) -> Sequence[Vector]:
        if tuned:
            kept = self._keeper(recipe.descriptors[0])
            for digest, row in zip(digests, self.fresh_rows(recipe, digests, tuned), strict=True):
                kept[digest] = row
            return OnDemand(kept.__getitem__, digests)
        columns = [self._rows[part] for part in recipe.descriptors]
        return OnDemand(lambda digest: np.concatenate([each[digest] for each in columns]), digests)

    def fresh_rows(
        self, recipe: Recipe, digests: Sequence[str], tuned: TunedNetwork | None
    ) -> Iterator[Vector]:
        """From the files, leaving the cache alone."""
        sources = [self._readers[digest] for digest in digests]
        report = partial(self.on_progress, "Extracting fine-tuned features")
        for row in (
            tuned.extractor.embed_all(sources, report)
            if tuned
            else uncached_rows(self._library, recipe, sources, self._weights)
        ):
            if isinstance(row, TexsenseError):
                raise row
            yield finite(row)

    def fine_tune(
        self, recipe: Recipe, digests: Sequence[str], targets: NDArray[np.intp], seed: int
    ) -> TunedNetwork | None:
        if (network := recipe.learner) is None:
            return None
        settings = self._library.settings
        checkpoint = network.fine_tune(
            find_weights(network.spec(self._weights), settings.data_dir / "cache"),
            [self._readers[digest] for digest in digests],
            targets,
            seed=seed,
            device=settings.device,
            on_progress=paced(
                self.on_progress, f"Fine-tuning {network.backbone}", self.tunings_left
            ),
        )
        self.tunings_left = max(1, self.tunings_left - 1)
        return TunedNetwork(self._library, network, checkpoint, self._scratch)

    def _extract(self, descriptor: Descriptor) -> Rows:
        stage = f"Extracting {self.recipe.name} features"
        self.on_progress(stage, 0, None)
        report = paced(self.on_progress, stage)
        rows = self._keeper(descriptor)
        for digest, row in features_of(
            self._library, descriptor, self._readers, weights=self._weights, on_progress=report
        ):
            if isinstance(row, TexsenseError):
                self.failed[digest] = row
            else:
                rows[digest] = row
        return rows

    def _keeper(self, descriptor: Descriptor) -> Rows:
        return Shelf(self._library.settings.data_dir / "cache") if descriptor.local else {}

    def _try_decoding(self) -> None:
        for done, (digest, read) in enumerate(self._readers.items()):
            self.on_progress("Checking images", done, len(self._readers))
            try:
                decode(read(), min_side=32)
            except TexsenseError as error:
                self.failed[digest] = error


@contextmanager
def describe(
    library: Library,
    recipe: Recipe,
    readers: Mapping[str, Reader],
    *,
    weights: Path | None = None,
    training_images: int | None = None,
    on_progress: Progress = lambda stage, done, total: None,
) -> Iterator[Described]:
    """`readers` gives each image's file by its digest. Those in `failed` can't be used.

    `training_images` is the most that one fit will get, if that is not all of them.
    """
    recipe.check_size(training_images or len(readers))
    with tempfile.TemporaryDirectory(prefix="texsense-") as scratch:
        yield Described(library, recipe, readers, weights, on_progress, Path(scratch))


def uncached_rows(
    library: Library, recipe: Recipe, sources: Sequence[Reader], weights: Path | None
) -> list[Row]:
    columns = []
    for descriptor in recipe.descriptors:
        with describer_for(library, descriptor, weights) as describer:
            columns.append(list(describer.embed_all(sources)))
    return joined(columns)


def joined(columns: Sequence[Sequence[Row]]) -> list[Row]:
    """Each image's rows from several descriptors as one, unless one of them is an error."""

    def join(rows: tuple[Row, ...]) -> Row:
        vectors = [row for row in rows if not isinstance(row, TexsenseError)]
        if len(vectors) < len(rows):
            return next(row for row in rows if isinstance(row, TexsenseError))
        return vectors[0] if len(vectors) == 1 else np.concatenate(vectors)

    return list(map(join, zip(*columns, strict=True)))
