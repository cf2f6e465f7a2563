"""The textures as a group's raters saw them, which is how the baselines must see them."""

import hashlib
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from functools import partial
from typing import Any

import sqlalchemy as sa

from texsense.errors import TexsenseError
from texsense.evaluation.retrieval.options import Options
from texsense.features.cache import Vector
from texsense.features.extraction import Describer, Reader, order_of
from texsense.studies.records import find_studies
from texsense.studies.stimuli import render
lazy from texsense.evaluation.retrieval.rated import Rated

# Rendered pictures are kept up to this, so that each baseline need not render them again.
_KEPT_BYTES = 512 * 2**20


@dataclass
class Stimuli:
    # None for the originals.
    size: int | None
    grey: bool
    reason: str
    _kept: dict[bytes, bytes] = field(default_factory=dict)

    @property
    def description(self) -> str:
        if self.size is None:
            return f"Baselines see the original images, {self.reason}."
        look = "in grey" if self.grey else "in colour"
        return f"Baselines see the central square {look} at {self.size} pixels, {self.reason}."

    def shown_to(self, describer: Describer) -> Describer:
        return describer if self.size is None else _Shown(describer, self, self.size)

    def picture(self, read: Reader, size: int) -> bytes:
        original = read()
        key = hashlib.sha256(original).digest()
        picture = self._kept.get(key) or render(original, size=size, grey=self.grey)
        if len(self._kept) * len(picture) < _KEPT_BYTES:
            self._kept[key] = picture
        return picture


@dataclass(frozen=True)
class _Shown:
    """Its features are cached under the original's digest, and so go when that is deleted."""

    describer: Describer
    stimuli: Stimuli
    size: int

    @property
    def cache_key(self) -> str:
        return f"{self.describer.cache_key}-{'grey' if self.stimuli.grey else 'colour'}{self.size}"

    @property
    def order(self) -> dict[str, Any] | None:
        shown = {"kind": "shown", "size": self.size, "grey": self.stimuli.grey}
        return (inner := order_of(self.describer)) and shown | {"describer": inner}

    def embed_all(self, sources: Sequence[Reader], /) -> Iterator[Vector | TexsenseError]:
        pictures = [partial(self.stimuli.picture, source, self.size) for source in sources]
        return self.describer.embed_all(pictures)


def choose_stimuli(connection: sa.Connection, rated: Rated, options: Options) -> Stimuli:
    look = options.look_for(rated.group.key)
    if look != "auto":
        grey = look == "grey"
        return Stimuli(options.stimulus_size if grey else None, grey, "as was asked")
    sources = rated.answers.study.value_counts().index
    most = ", which gave most of the answers" if len(sources) > 1 else ""
    for study in find_studies(connection):
        if study.name in sources[:1]:
            return Stimuli(study.design.size, study.design.grey, f"as in {study.name}{most}")
    return Stimuli(
        None, False, "since imported ratings don't say what was shown (see the stimuli option)"
    )
