"""Runs a descriptor that needs no weights over image files."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np

from texsense.errors import BadInput, TexsenseError
from texsense.features.extraction import Reader
from texsense.vision.backbones.machine import usable_cores
from texsense.vision.backbones.pipeline import embed_in_order, square_pixels
from texsense.vision.backbones.records import fingerprint
from texsense.vision.backbones.runtime import Pixels
from texsense.vision.decoding import UnreadableImage
from texsense.vision.parts import ImageDescriptor, Matrix, Vector


@dataclass(frozen=True)
class HandcraftedDescriber:
    part: ImageDescriptor

    @property
    def cache_key(self) -> str:
        return f"{self.part.kind}-{fingerprint(self.part.VERSION, self.part.model_dump_json())}"

    @property
    def order(self) -> dict[str, Any]:
        return {"kind": "handcrafted", "part": self.part.model_dump(mode="json")}

    def embed_all(self, sources: Sequence[Reader], /) -> Iterator[Vector | TexsenseError]:
        loaders = [partial(self._load, source) for source in sources]
        for result in embed_in_order(loaders, self._embed, 1, usable_cores()):
            if isinstance(result, TexsenseError) or np.isfinite(result).all():
                yield result
            else:
                yield BadInput(f"Its {self.part.kind} features are not numbers.", field="file")

    def _load(self, source: Reader) -> Pixels | TexsenseError:
        try:
            return square_pixels(source(), self.part.size)
        except TexsenseError as error:
            return error
        except OSError as error:
            cause = f"The file can't be read: {error.strerror or error}."
            return UnreadableImage(cause, field="file")

    def _embed(self, batch: Pixels) -> Matrix:
        return np.stack([self.part.describe(pixels) for pixels in batch]).astype(np.float32)
