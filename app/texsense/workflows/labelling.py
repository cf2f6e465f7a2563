from typing import Any


def run_labelling(*args: Any, **params: Any) -> dict[str, Any]:
    raise NotImplementedError
