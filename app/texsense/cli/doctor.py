from typing import Annotated, Any

import typer

from texsense.cli.library import open_library
from texsense.cli.output import AsJson, print_json, print_table
lazy from texsense.workflows.diagnosis import diagnose

app = typer.Typer()


@app.command()
def doctor(
    accept_store: Annotated[
        bool, typer.Option("--accept-store", help="Go on with this file store: the last is lost.")
    ] = False,
    as_json: AsJson = False,
) -> None:
    """Show where the library is, and how backbones run on this machine."""
    library = open_library()
    if accept_store:
        library.accept_store()
    report = diagnose(library)
    if as_json:
        return print_json(report)
    inference = report.pop("inference")
    rows = [(name.replace("_", " "), value) for name, value in report.items()]
    rows += [(name, inference[name]) for name in ("device", "hardware")]
    rows.append(("runtimes, best first", ", ".join(inference["runtimes"])))
    for backbone in inference["backbones"]:
        rows.append((backbone["name"], backbone["runtime"]))
        rows += [("", _describe(check, backbone["images"])) for check in backbone["checks"]]
    if not inference["backbones"]:
        rows.append(("backbones", "none checked yet; the first large job does that"))
    return print_table(("what", "here"), rows)


def _describe(check: dict[str, Any], images: int) -> str:
    if check["refusal"]:
        return f"{check['form']} was refused: {check['refusal']}"
    return f"{check['form']} agreed with float32 on {images} images, at {check['speedup']}x"
