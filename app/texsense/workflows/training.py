from typing import Any

from texsense.runtime.jobs.context import JobContext
from texsense.runtime.library import Library


def run_training(library: Library, job: JobContext, **params: Any) -> dict[str, Any]:
    raise NotImplementedError
