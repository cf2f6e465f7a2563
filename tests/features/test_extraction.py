import hashlib

import numpy as np
import pytest

from texsense.errors import BadInput, TexsenseError
from texsense.features import extraction
from texsense.features.extraction import extract_features


class ByteExtractor:
    """An image's features are its bytes."""

    def __init__(self, cache_key="bytes", dies_after=None):
        self.cache_key = cache_key
        self.dies_after = dies_after
        self.computed = 0

    def embed_all(self, sources):
        for read in sources:
            if self.computed == self.dies_after:
                raise KeyboardInterrupt
            try:
                yield np.array(list(read()), np.float32)
            except TexsenseError as error:
                yield error
            self.computed += 1


def readers(*contents):
    return {hashlib.sha256(each).hexdigest(): lambda each=each: each for each in contents}


def test_an_interrupted_run_resumes_and_keys_are_kept_apart(library, monkeypatch):
    monkeypatch.setattr(extraction, "_SECONDS_BETWEEN_WRITES", 0)
    files = readers(*(bytes([number, 7]) for number in range(10)))
    with pytest.raises(KeyboardInterrupt):
        list(extract_features(library.database, ByteExtractor(dies_after=6), files))
    for extractor, computed in (ByteExtractor(), 4), (ByteExtractor(), 0), (ByteExtractor("x"), 10):
        found = dict(extract_features(library.database, extractor, files))
        assert extractor.computed == computed
        assert {key: bytes(vector.astype(np.uint8)) for key, vector in found.items()} == {
            key: read() for key, read in files.items()
        }


def test_a_file_that_changed_is_not_cached_under_its_old_digest(library):
    files = readers(b"before")
    [digest] = files
    [(_, error)] = extract_features(library.database, ByteExtractor(), {digest: lambda: b"after"})
    assert isinstance(error, BadInput)
    [(_, vector)] = extract_features(library.database, ByteExtractor(), files)
    assert vector.tolist() == list(b"before")
