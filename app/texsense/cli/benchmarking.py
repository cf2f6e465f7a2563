from pathlib import Path
from typing import Annotated

import typer
lazy from pydantic import ValidationError

from texsense.cli.jobs import run_with_progress
from texsense.cli.library import open_library
from texsense.cli.output import AsJson, print_json, print_result, print_table, remark
from texsense.cli.stored_results import print_results
from texsense.errors import BadInput
lazy from texsense.classifiers.method import first_problem
lazy from texsense.classifiers.recipes import recipe_by_name_or_path
lazy from texsense.evaluation.accuracy.options import Options
lazy from texsense.evaluation.accuracy.outcome import Benchmark
lazy from texsense.evaluation.accuracy.report import html_report
lazy from texsense.evaluation.accuracy.stored import KIND, get_benchmark
lazy from texsense.evaluation.accuracy.variants import parse_settings
lazy from texsense.evaluation.results import delete_result
lazy from texsense.workflows.benchmarking import benchmark_request

app = typer.Typer()
stored = typer.Typer(help="List, show and delete stored benchmarks.", no_args_is_help=True)
app.add_typer(stored, name="benchmarks")

Report = Annotated[Path | None, typer.Option(dir_okay=False, help="Write the HTML report here.")]

_SKIPPED_SHOWN = 10
_PROTOCOLS = (
    "auto, folds, samples, given, or a paper's: kth-tips2b, kth-one-sample, fmd, fmd-halves, "
    "dtd, gtos-mobile, soil."
)


@app.command()
def benchmark(
    recipe: Annotated[
        list[str], typer.Option(help="A recipe's name or your own .toml file. Repeat to compare.")
    ],
    path: Annotated[
        Path | None,
        typer.Argument(help="A folder or zip with a subfolder for each class, or a CSV of paths."),
    ] = None,
    collection: Annotated[str | None, typer.Option(help="Use this collection, not PATH.")] = None,
    protocol: Annotated[str, typer.Option(help=_PROTOCOLS)] = "auto",
    folds: Annotated[int | None, typer.Option(help="By default 5, or the protocol's.")] = None,
    repeats: Annotated[int | None, typer.Option(help="Run it all again with other seeds.")] = None,
    subset: Annotated[int | None, typer.Option(help="At most this many images a class.")] = None,
    settings: Annotated[
        list[str] | None,
        typer.Option("--set", help="Test each value of a setting, as in head.hidden=32,64."),
    ] = None,
    seed: Annotated[int, typer.Option(help="Decides the folds, the subset and the fits.")] = 0,
    calibrate: Annotated[
        bool, typer.Option(help="Without it, fits are quicker and labels are the same.")
    ] = True,
    weights: Annotated[
        Path | None,
        typer.Option(exists=True, dir_okay=False, help="A local checkpoint of the backbone."),
    ] = None,
    label_depth: Annotated[
        int, typer.Option(min=1, help="The level of subfolder that names the class.")
    ] = 1,
    report: Report = None,
    as_json: AsJson = False,
) -> None:
    """Measure recipes on labelled images, keeping samples and copies on one side of each split."""
    if (images := path or collection) is None or (path and collection):
        mend = "Give either PATH or --collection."
        raise BadInput("A benchmark takes its images from one place.", field="path", mend=mend)
    if report and not report.parent.is_dir():
        raise BadInput(f"There is no folder {report.parent}.", field="report", mend="Make it.")
    chosen = {"protocol": protocol, "folds": folds, "repeats": repeats, "subset": subset}
    try:
        options = Options.model_validate(chosen | {"seed": seed, "calibrate": calibrate})
    except ValidationError as error:
        field = str(error.errors()[0]["loc"][0])
        raise BadInput(f"--{first_problem(error)}.", field=field) from error
    names = [
        name for text in recipe for name in ([text] if Path(text).is_file() else text.split(","))
    ]
    request = benchmark_request(
        images,
        [recipe_by_name_or_path(name.strip()) for name in names],
        options,
        parse_settings(settings or []),
        label_depth=label_depth,
        weights=weights,
    )
    library = open_library()
    _show(get_benchmark(library, run_with_progress(library, request)["id"]), report, as_json)


def _show(found: Benchmark, report: Path | None, as_json: bool) -> None:
    for skipped in found.skipped[:_SKIPPED_SHOWN]:
        remark(f"Skipped {skipped.file}: {skipped.reason}")
    if len(found.skipped) > _SKIPPED_SHOWN:
        remark(f"Skipped {len(found.skipped):,} files in all, which --json lists.")
    for note in found.notes:
        remark(note)
    if as_json:
        print_json(found)
    else:
        _print_figures(found)
    if report:
        report.write_text(html_report(found), "utf-8")
        remark(f"Wrote {report}.")
    else:
        remark(f"For the full report: texsense benchmarks show {found.id} --report report.html")


def _print_figures(found: Benchmark) -> None:
    print(f"{found.images:,} images in {len(found.classes)} classes. {found.description}")
    print_table(
        ("recipe", "accuracy", "sd", "balanced", "calibration error", "images/s"),
        (
            (
                each.recipe,
                f"{each.accuracy:.1%}",
                None if each.accuracy_sd is None else f"{100 * each.accuracy_sd:.1f}",
                f"{each.balanced_accuracy:.1%}",
                f"{each.calibration_error:.3f}",
                f"{each.images_per_second:.1f}",
            )
            for each in found.results
        ),
    )
    for comparison in found.comparisons:
        print(comparison.summary)


@stored.command("list")
def list_(as_json: AsJson = False) -> None:
    """Show the stored benchmarks, newest first."""
    print_results(KIND, "benchmark", as_json=as_json)


@stored.command()
def show(id: int, report: Report = None, as_json: AsJson = False) -> None:
    """Show a stored benchmark, or write its report."""
    _show(get_benchmark(open_library(), id), report, as_json)


@stored.command()
def delete(id: int, as_json: AsJson = False) -> None:
    """Delete a stored benchmark. Images and cached features stay."""
    delete_result(open_library(), KIND, id)
    print_result({"deleted": id}, f"Deleted benchmark {id}.", as_json=as_json)
