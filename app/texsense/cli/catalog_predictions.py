from typing import Annotated, Any

import typer
lazy from pydantic import BaseModel, ValidationError

from texsense.cli.jobs import run_with_progress
from texsense.cli.library import open_library
from texsense.cli.output import AsJson, print_result
from texsense.errors import BadInput
lazy from texsense.catalog.predictions import Selection, accept_predictions, clear_predictions
lazy from texsense.workflows.labelling import LabellingOrder, labelling_request

app = typer.Typer(help="Let a model label textures that have no label.", no_args_is_help=True)

Ids = Annotated[list[int] | None, typer.Argument(metavar="[ID...]", help="Only these textures.")]
Collection = Annotated[str | None, typer.Option(help="Only this collection.")]
Label = Annotated[str | None, typer.Option(help="Only this predicted label.")]
Least = Annotated[float, typer.Option(help="Only labels at least this likely, from 0 to 1.")]


@app.command()
def fill(
    collection: str,
    model: Annotated[str | None, typer.Option(help="Needed when there are several.")] = None,
    version: Annotated[int | None, typer.Option(help="Default: the served one.")] = None,
    min_probability: Least = 0,
    as_json: AsJson = False,
) -> None:
    """Predict a label for each texture of a collection that has none."""
    order = _checked(
        LabellingOrder,
        collection=collection,
        model=model,
        version=version,
        min_probability=min_probability,
    )
    library = open_library()
    result = run_with_progress(library, labelling_request(library, order))
    lines = [f"Skipped {each['file']}: {each['reason']}" for each in result["skipped"]]
    counts = [f"{result[key]} {key}" for key in ("predicted", "unfamiliar", "unsure")]
    by = f"{result['model']['name']}, version {result['model']['version']}"
    lines.append(f"{collection}: {', '.join(counts)}, {len(lines)} skipped ({by}).")
    print_result(result, "\n".join(lines), as_json=as_json)


@app.command()
def accept(
    ids: Ids = None,
    collection: Collection = None,
    label: Label = None,
    min_probability: Least = 0,
    as_json: AsJson = False,
) -> None:
    """Make predicted labels your own, so that training takes them as true."""
    selection = _checked(
        Selection, id=ids or [], collection=collection, label=label, min_probability=min_probability
    )
    accepted = accept_predictions(open_library(), selection)
    print_result({"accepted": accepted}, f"Accepted {accepted}.", as_json=as_json)


@app.command()
def clear(
    ids: Ids = None, collection: Collection = None, label: Label = None, as_json: AsJson = False
) -> None:
    """Remove predicted labels. People's labels stay."""
    selection = _checked(Selection, id=ids or [], collection=collection, label=label)
    cleared = clear_predictions(open_library(), selection)
    print_result({"cleared": cleared}, f"Cleared {cleared}.", as_json=as_json)


def _checked[Order: BaseModel](kind: type[Order], **options: Any) -> Order:
    try:
        return kind(**options)
    except ValidationError as error:
        problem = error.errors()[0]
        field = str(problem["loc"][0])
        raise BadInput(f"{field}: {problem['msg']}.", field=field, mend="Correct it.") from None
