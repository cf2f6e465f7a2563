import gc
import os
import sys

import typer

from texsense.cli import (
    backup,
    benchmarking,
    catalog,
    classifiers,
    doctor,
    estimates,
    evaluating,
    exploring,
    jobs,
    ratings,
    search,
    serving,
    shortlists,
    studies,
    tokens,
)
from texsense.cli.output import print_json, remark
from texsense.errors import TexsenseError
lazy from texsense.runtime.failures import explain_failure

app = typer.Typer(
    help="Find textures by how they look to people, and classify them.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
)
for module in (
    serving,
    catalog,
    search,
    exploring,
    ratings,
    evaluating,
    classifiers,
    benchmarking,
    backup,
    doctor,
):
    app.add_typer(module.app)
app.add_typer(shortlists.app, name="shortlists")
app.add_typer(studies.app, name="studies")
app.add_typer(estimates.app, name="estimates")
app.add_typer(jobs.app, name="jobs")
app.add_typer(tokens.app, name="tokens")


def main() -> None:
    # Work is spread over images, not inside one small product, where BLAS threads only spin.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    # More objects than two batches of rows, which otherwise set off collection after collection.
    gc.set_threshold(25_000)
    try:
        app()
    except Exception as failure:
        if (error := _explained(failure)) is None:
            raise
        remark(f"Error: {error}")
        if "--json" in sys.argv:
            print_json({"error": error.describe()})
        sys.exit(1)


def _explained(failure: Exception) -> TexsenseError | None:
    if known := explain_failure(failure):
        return known
    if isinstance(failure, OSError):
        return TexsenseError(f"{failure}.")
    return failure if isinstance(failure, TexsenseError) else None
