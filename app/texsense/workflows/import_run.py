"""Takes a source's files into the catalog, in steps that a resumed job doesn't repeat."""

import os
from collections import Counter
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field
from functools import partial
from typing import Any

from texsense.catalog.ingest.moves import follow_moves
from texsense.catalog.ingest.plan import plan_import
from texsense.catalog.ingest.read import read_group
from texsense.catalog.ingest.record import Outcome, Rules, record_textures
from texsense.catalog.ingest.target import Target
from texsense.catalog.pbr import FileGroup
from texsense.catalog.scan import Skipped, Source
from texsense.ratings.means import is_rated
from texsense.runtime.database import in_batches
from texsense.runtime.jobs.context import JobContext
from texsense.runtime.library import Library
from texsense.studies.records import is_test_stimulus

TEXTURES_PER_STEP = 100
THREADS = min(os.cpu_count() or 1, 8)
_COUNTED = ("added", "updated", "moved", "unchanged", "missing")
_WAS_DELETED = "It was deleted from the collection. Importing its folder brings it back."


@dataclass
class ImportRun:
    library: Library
    job: JobContext
    is_rescan: bool = False
    counts: Counter[str] = field(default_factory=Counter)
    skipped: list[Skipped] = field(default_factory=list)

    def take_in(self, source: Source, target: Target, *, stage: str = "Importing") -> None:
        moved = self.job.step(partial(follow_moves, self.library, source, target))
        plan = self.job.step(partial(plan_import, self.library, source, target))
        self.counts.update(unchanged=plan["unchanged"], missing=plan["missing"])
        self.skipped += plan["skipped"]
        rules = Rules(
            is_rated() | is_test_stimulus(), set(moved), respects_deletions=self.is_rescan
        )
        entries = {entry.path: entry for entry in source.entries}
        read = partial(read_group, self.library, entries, link=target.link)
        pool = ThreadPoolExecutor(THREADS)

        def import_batch(
            groups: Sequence[FileGroup], done: int
        ) -> tuple[list[Outcome], list[Skipped]]:
            batch, skipped = [], []
            for number, (texture, refused) in enumerate(pool.map(read, groups), done + 1):
                batch += [texture] if texture else []
                skipped += refused
                self.job.progress(stage, number, len(plan["to_read"]))
            outcomes = record_textures(self.library, target, rules, batch)
            for texture, outcome in zip(batch, outcomes, strict=True):
                if outcome == "deleted":
                    skipped.append({"file": texture.name, "reason": _WAS_DELETED})
            return outcomes, skipped

        try:
            for number, groups in enumerate(in_batches(plan["to_read"], TEXTURES_PER_STEP)):
                work = partial(import_batch, groups, number * TEXTURES_PER_STEP)
                outcomes, skipped = self.job.step(work)
                self.counts.update(outcomes)
                self.skipped += skipped
        finally:
            pool.shutdown(cancel_futures=True)

    def summary(self, collection: str) -> dict[str, Any]:
        return {
            "collection": collection,
            **{key: self.counts[key] for key in _COUNTED},
            "skipped": sorted(self.skipped, key=lambda skipped: skipped["file"]),
        }
