"""Backbone features of the catalog's images, for the predictors that use them."""

import logging
from collections.abc import Callable, Sequence
from functools import cached_property, partial

import numpy as np
import sqlalchemy as sa

from texsense.catalog.browse import get_texture
from texsense.catalog.files import read_main_file
from texsense.catalog.renditions import thumbnail
from texsense.catalog.tables import textures
from texsense.errors import TexsenseError
from texsense.features.cache import Vector
from texsense.features.extraction import extract_features
from texsense.features.networks import DINOV2
from texsense.features.pool import backbone_pool
from texsense.runtime.library import Library
from texsense.vision.backbones.spec import WeightsUnavailable

logger = logging.getLogger(__name__)


class Backbone:
    """Looks for the weights only when first asked for its key."""

    def __init__(self, library: Library) -> None:
        self._library = library
        self._pool = backbone_pool(library.settings)
        self._extractor = self._pool.extractor(DINOV2)

    @cached_property
    def key(self) -> str | None:
        """The feature cache's, or None if the backbone is turned off or can't be had."""
        if self._library.settings.estimate_features != "backbone":
            return None
        try:
            return self._extractor.cache_key
        except WeightsUnavailable as error:
            logger.warning("%s Estimates will learn from image measures alone.", error.cause)
            return None

    def of_file(self, content: bytes) -> Vector:
        with self._pool.lease(self._extractor) as batcher:
            return batcher.submit(batcher.extractor.prepare(content)).result()

    def of_images(
        self, digests: Sequence[str], on_progress: Callable[[int], None]
    ) -> dict[str, Vector]:
        """Leaves out an image whose original and thumbnail are both out of reach."""
        query = sa.select(textures.c.digest, textures.c.id).where(textures.c.digest.in_(digests))
        with self._library.database.read() as connection:
            ids = dict(connection.execute(query.order_by(textures.c.id)).all())
        readers = {digest: partial(read_main_file, self._library, ids[digest]) for digest in ids}
        with self._pool.lease(self._extractor, for_job=True) as batcher:
            extractor = batcher.extractor
            found = dict(
                extract_features(
                    self._library.database, extractor, readers, lambda done, _: on_progress(done)
                )
            )
            # Never cached, since classifiers share the cache and need the original's features.
            away = [digest for digest in found if isinstance(found[digest], TexsenseError)]
            stand_ins = [partial(self._thumbnail, ids[digest]) for digest in away]
            found.update(zip(away, extractor.embed_all(stand_ins), strict=True))
        return {key: vector for key, vector in found.items() if isinstance(vector, np.ndarray)}

    def _thumbnail(self, texture_id: int) -> bytes:
        return thumbnail(self._library, get_texture(self._library, texture_id))
