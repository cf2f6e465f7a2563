"""Pictures that came in twice, each of which would find the other."""

from collections import defaultdict
from contextlib import suppress

import pandas as pd

from texsense.catalog.browse import get_texture
from texsense.catalog.renditions import thumbnail
from texsense.errors import TexsenseError
from texsense.features.cache import read_features
from texsense.features.measures import MEASURES
from texsense.runtime.library import Library


def merge_copied_pictures(library: Library, images: pd.DataFrame) -> pd.DataFrame:
    """Files that differ only in their packing or metadata get one `digest`."""
    ids = dict(zip(images.digest, images.texture_id.tolist(), strict=True))
    alike = defaultdict(list)
    with library.database.read() as connection:
        for digest, measures in read_features(connection, MEASURES, ids).items():
            alike[measures.tobytes()].append(digest)
    same = {digest: digest for digest in ids}
    # The measures alone can't tell a pattern from its mirror image.
    for digests in (each for each in alike.values() if len(each) > 1):
        firsts: dict[bytes, str] = {}
        for digest in digests:
            with suppress(TexsenseError):
                picture = thumbnail(library, get_texture(library, ids[digest]))
                same[digest] = firsts.setdefault(picture, digest)
    return images.assign(digest=images.digest.map(same).astype(images.digest.dtype))
