"""The checked form of one backbone on one kind of hardware, on disk."""

import shutil
import zlib
from dataclasses import asdict
from pathlib import Path
from typing import Any

from filelock import FileLock
lazy import openvino

from texsense.vision.backbones.checks import Verdict
from texsense.vision.backbones.records import read_record, write_record


class FormStore:
    """The verdict is written last, so a conversion that was cut short counts as none."""

    def __init__(self, cache_dir: Path, key: str) -> None:
        self._folder = cache_dir / "runtimes" / key
        self._graph = self._folder / "graph.xml"

    def lock(self) -> FileLock:
        self._folder.parent.mkdir(parents=True, exist_ok=True)
        return FileLock(self._folder.with_suffix(".lock"))

    def verdict(self) -> Verdict | None:
        return Verdict.read(self._folder / "verdict.json")

    def save(self, verdict: Verdict, graph: Any | None) -> None:
        """Raises OSError on a full disk, and leaves nothing there."""
        self.clear()
        try:
            self._folder.mkdir()
            if graph is not None:
                self._save_graph(graph)
            write_record(self._folder / "verdict.json", asdict(verdict))
        except OSError:
            self.clear()
            raise

    def intact_graph(self) -> Path:
        """Damaged weights would load without complaint, and give wrong features."""
        if self._checksum() != read_record(self._folder / "checksum.json"):
            raise OSError(f"{self._graph} is damaged")
        return self._graph

    def clear(self) -> None:
        shutil.rmtree(self._folder, ignore_errors=True)

    def _save_graph(self, graph: Any) -> None:
        try:
            openvino.save_model(graph, self._graph, compress_to_fp16=False)
        except RuntimeError as error:  # all that it says of a write that failed
            raise OSError(f"{self._graph} can't be written") from error
        write_record(self._folder / "checksum.json", self._checksum())

    def _checksum(self) -> list[int]:
        files = (self._graph, self._graph.with_suffix(".bin"))
        return [zlib.crc32(file.read_bytes()) for file in files]


def stored_verdicts(cache_dir: Path) -> list[Verdict]:
    verdicts = map(Verdict.read, sorted(cache_dir.glob("runtimes/*/verdict.json")))
    return [verdict for verdict in verdicts if verdict]
