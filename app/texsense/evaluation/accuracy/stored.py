"""Benchmarks among the library's stored results."""

from texsense.evaluation.accuracy.outcome import Benchmark, Outcome
from texsense.evaluation.results import StoredResult, get_result, save_result
from texsense.runtime.library import Library

KIND = "benchmark"


def save_benchmark(
    library: Library, job_id: str, outcome: Outcome, pictures: dict[str, str]
) -> Benchmark:
    body = outcome.model_dump(mode="json") | {"pictures": pictures}
    return get_benchmark(library, save_result(library, job_id, KIND, outcome.title, body))


def get_benchmark(library: Library, benchmark_id: int) -> Benchmark:
    return as_benchmark(get_result(library, KIND, benchmark_id))


def as_benchmark(stored: StoredResult) -> Benchmark:
    return Benchmark(**stored.body, id=stored.id, created_at=stored.created_at)
