"""Takes a source's files into the catalog, in steps that a resumed job doesn't repeat."""

from collections import Counter
from collections.abc import Callable, Generator, Iterator, Sequence
from contextlib import ExitStack, closing
from dataclasses import dataclass, field, replace
from functools import cache, partial
from itertools import islice
from pathlib import Path
from typing import Any

from texsense.catalog.ingest.moves import follow_moves
from texsense.catalog.ingest.plan import Item, Plan, plan_import, unpack_page
from texsense.catalog.ingest.read import Reopen, read_files, texture_from
from texsense.catalog.ingest.record import Outcome, Rules, record_textures
from texsense.catalog.ingest.target import Target
from texsense.catalog.scan import Entry, Skipped, Source, reopen
from texsense.ratings.means import is_rated
from texsense.runtime.jobs.context import JobContext
from texsense.runtime.jobs.fanning import fan_out
from texsense.runtime.jobs.lanes import CRASH_REASON, ChunkFunction, Task
from texsense.runtime.jobs.places import describe_places
from texsense.runtime.library import Library
from texsense.studies.records import is_test_stimulus
from texsense.vision.backbones.machine import usable_cores

TEXTURES_PER_STEP = 100
_COUNTED = ("added", "updated", "moved", "unchanged", "missing")
_WAS_DELETED = "It was deleted from the collection. Importing its folder brings it back."


@dataclass
class ImportRun:
    library: Library
    job: JobContext
    is_rescan: bool = False
    stage: str = "Importing"
    # How an entry is written down, got back, and read in any process.
    record: Callable[[Entry], list[Any]] = Entry.record
    reopen: Reopen = reopen
    read: ChunkFunction = read_files
    counts: Counter[str] = field(default_factory=Counter)
    skipped: list[Skipped] = field(default_factory=list)

    def take_in(self, listing: Callable[[], Source], target: Target, at: Path | None) -> None:
        """A resumed job doesn't list the files again. `at` is the path that they are read from."""
        moved, plan, is_resumed = self._plan(cache(listing), target)
        self.counts.update(unchanged=plan["unchanged"], missing=plan["missing"])
        self.skipped += plan["skipped"]
        frozen = is_rated() | is_test_stimulus()
        rules = Rules(frozen, set(moved), respects_deletions=self.is_rescan)
        task = Task(self.read, {"link": target.link, "places": describe_places(at)})
        results: Iterator[Any] | None = None

        def import_page(number: int) -> tuple[Counter[Outcome], list[Skipped]]:
            nonlocal results
            may_be_recorded = is_resumed and results is None
            results = results or reading.enter_context(closing(self._read(task, plan, number)))
            items = unpack_page(plan["pages"][number])
            own = replace(rules, repeated_since=plan["since"]) if may_be_recorded else rules
            read = list(islice(results, len(items)))
            self.job.progress(self.stage, number * TEXTURES_PER_STEP + len(items), plan["count"])
            return self._record(target, own, items, read)

        with ExitStack() as reading:
            for number in range(len(plan["pages"])):
                outcomes, skipped = self.job.step(partial(import_page, number))
                self.counts.update(outcomes)
                self.skipped += skipped

    def summary(self, collection: str) -> dict[str, Any]:
        return {
            "collection": collection,
            **{key: self.counts[key] for key in _COUNTED},
            "skipped": sorted(self.skipped, key=lambda skipped: skipped["file"]),
        }

    def _plan(self, source: Callable[[], Source], target: Target) -> tuple[list[int], Plan, bool]:
        is_resumed = True

        def plan() -> Plan:
            nonlocal is_resumed
            is_resumed = False
            return plan_import(self.library, source(), target, self.record, TEXTURES_PER_STEP)

        self.job.progress("Listing files")
        moved = self.job.step(lambda: follow_moves(self.library, source(), target))
        return moved, self.job.step(plan), is_resumed

    def _read(self, task: Task, plan: Plan, first_page: int) -> Generator[Any]:
        before, total = first_page * TEXTURES_PER_STEP, plan["count"]
        return fan_out(
            self.library,
            self.job.id,
            task,
            (item for page in plan["pages"][first_page:] for item in unpack_page(page)),
            count=total - before,
            cores=usable_cores(),
            on_progress=lambda done: self.job.progress(self.stage, before + done, total),
        )

    def _record(
        self, target: Target, rules: Rules, items: Sequence[Item], results: Sequence[Any]
    ) -> tuple[Counter[Outcome], list[Skipped]]:
        batch = []
        skipped: list[Skipped] = []
        for item, result in zip(items, results, strict=True):
            if result is None:
                skipped += ({"file": path, "reason": CRASH_REASON} for path in item["files"])
                continue
            skipped += result["skipped"]
            if result["files"]:
                batch.append(texture_from(self.library, item, result, self.reopen))
        outcomes = record_textures(self.library, target, rules, batch)
        for texture, outcome in zip(batch, outcomes, strict=True):
            if outcome == "deleted":
                skipped.append({"file": texture.name, "reason": _WAS_DELETED})
        return Counter(outcomes), skipped
