"""A descriptor that runs a backbone."""

from abc import abstractmethod
from collections.abc import Callable, Sequence
from pathlib import Path

import numpy as np
from numpy.typing import NDArray
from pydantic import Field

from texsense.vision.backbones.spec import BackboneSpec
from texsense.vision.parts import Descriptor


class NetworkDescriptor(Descriptor, frozen=True):
    # No slash or colon, which timm would take for a repository or a folder to load from.
    backbone: str = Field(
        pattern=r"^[A-Za-z0-9_][A-Za-z0-9_.-]*$",
        max_length=200,
        description="A timm model, with its tag.",
    )

    @abstractmethod
    def spec(self, weights: Path | None) -> BackboneSpec:
        """`weights` is a local file that stands in for the hub's."""

    @property
    def learns(self) -> bool:
        """Whether the backbone is trained further on each training set, by `fine_tune`."""
        return False

    def fine_tune(
        self,
        weights: Path,
        images: Sequence[Callable[[], bytes]],
        targets: NDArray[np.intp],
        *,
        seed: int,
        device: str,
        on_progress: Callable[[int, int], None],
    ) -> bytes:
        """A safetensors checkpoint that `spec` takes in place of `weights`."""
        raise NotImplementedError
