"""What Prometheus reads. No label comes from a caller, so the series stay few."""

import time
from collections.abc import Iterator

import sqlalchemy as sa
from prometheus_client import (
    CollectorRegistry,
    Counter,
    Histogram,
    Metric,
    ProcessCollector,
    disable_created_metrics,
)
from prometheus_client.core import GaugeMetricFamily
from prometheus_client.registry import Collector

from texsense.runtime.failures import DATABASE_FAILURES
from texsense.runtime.jobs.records import UNFINISHED
from texsense.runtime.library import Library
from texsense.runtime.tables import jobs
lazy from texsense.runtime.jobs.queue import live_executors

_SECONDS = (0.001, 0.0025, 0.005, 0.01, 0.025, 0.05, 0.1, 0.25, 0.5, 1, 2.5, 10, 60)


class Metrics:
    def __init__(self, library: Library) -> None:
        disable_created_metrics()  # type: ignore[no-untyped-call]
        self.registry = CollectorRegistry()
        self._requests = Counter(
            "texsense_http_requests",
            "Requests that this process answered.",
            ("method", "route", "status"),
            registry=self.registry,
        )
        self._durations = Histogram(
            "texsense_http_request_duration_seconds",
            "From a request's head to the end of its answer.",
            ("method", "route"),
            buckets=_SECONDS,
            registry=self.registry,
        )
        ProcessCollector(registry=self.registry)
        self.registry.register(_Jobs(library))

    def count(self, method: str, route: str, status: int, seconds: float) -> None:
        self._requests.labels(method, route, status).inc()
        self._durations.labels(method, route).observe(seconds)


class _Jobs(Collector):
    """Read from the database at each scrape, so every process reports the same."""

    def __init__(self, library: Library) -> None:
        self._library = library

    def collect(self) -> Iterator[Metric]:
        try:
            gauges = list(self._gauges())
        except DATABASE_FAILURES:
            gauges = []
        yield GaugeMetricFamily("texsense_database_up", "1 if it answers.", int(bool(gauges)))
        yield from gauges

    def _gauges(self) -> Iterator[Metric]:
        columns = (*jobs.c["kind", "status"], sa.func.count(), sa.func.min(jobs.c.created_at))
        query = sa.select(*columns).where(jobs.c.status.in_((*UNFINISHED, "failed")))
        with self._library.database.read() as connection:
            rows = connection.execute(query.group_by(jobs.c.kind, jobs.c.status)).all()
        by_kind = GaugeMetricFamily(
            "texsense_jobs", "Jobs that wait, run or have failed.", labels=("kind", "status")
        )
        depth, oldest = 0, (now := time.time())
        for kind, status, count, since in rows:
            by_kind.add_metric((kind, status), count)
            if status == "queued":
                depth, oldest = depth + count, min(oldest, since)
        yield by_kind
        yield GaugeMetricFamily("texsense_job_queue_depth", "Jobs that wait.", depth)
        yield GaugeMetricFamily("texsense_job_wait_seconds", "Of the oldest one.", now - oldest)
        workers = sum(live_executors(self._library).values())
        yield GaugeMetricFamily("texsense_workers", "Processes that take jobs.", workers)
