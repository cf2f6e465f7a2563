from pathlib import Path
from typing import Annotated

import typer

from texsense.cli.classifiers_models import Version, accuracy_of, models, remark_on_serving
from texsense.cli.jobs import run_with_progress
from texsense.cli.library import open_library
from texsense.cli.output import AsJson, print_json, print_result, print_table, remark
from texsense.cli.progress import showing_progress
from texsense.errors import BadInput, TexsenseError
lazy from texsense.classifiers.answers import describe_outcome
lazy from texsense.classifiers.cards import Card
lazy from texsense.classifiers.files import classify_paths
lazy from texsense.classifiers.recipes import list_recipes, recipe_by_name_or_path, recipe_source
lazy from texsense.classifiers.registry import find_model
lazy from texsense.workflows.training import collection_request, path_request, with_weights

app = typer.Typer()
app.add_typer(models, name="models")


@app.command()
def recipes(
    name: Annotated[
        str | None, typer.Argument(help="Print this one's TOML, to start your own from.")
    ] = None,
    as_json: AsJson = False,
) -> None:
    """Show the methods that a classifier can be trained with."""
    if name is not None:
        source = recipe_source(name)
        return print_result(source, source.toml.rstrip(), as_json=as_json)
    found = list_recipes()
    if as_json:
        return print_json(found)
    return print_table(
        ("recipe", "description"),
        ((each.name + (" (default)" if each.default else ""), each.description) for each in found),
    )


@app.command()
def train(
    name: Annotated[str, typer.Option(help="The model's name. One in use gets a new version.")],
    path: Annotated[
        Path | None,
        typer.Argument(
            help="A folder or zip with a subfolder for each class, or a CSV of path, label, sample."
        ),
    ] = None,
    collection: Annotated[
        str | None, typer.Option(help="Train on this collection's labels instead of PATH.")
    ] = None,
    recipe: Annotated[
        str | None, typer.Option(help="A name from `texsense recipes`, or your own .toml file.")
    ] = None,
    weights: Annotated[
        Path | None, typer.Option(help="A local checkpoint of the recipe's backbone.")
    ] = None,
    label_depth: Annotated[
        int, typer.Option(min=1, help="The level of subfolder that names the class.")
    ] = 1,
    as_json: AsJson = False,
) -> None:
    """Train a classifier on labelled images."""
    chosen = None if recipe is None else recipe_by_name_or_path(recipe)
    if path is not None and collection is None:
        request = path_request(name, path, chosen, label_depth)
    elif collection is not None and path is None:
        request = collection_request(name, collection, chosen)
    else:
        raise BadInput(
            "Training takes its images from one place.",
            field="path",
            mend="Give either PATH or --collection.",
        )
    library = open_library()
    if weights is not None:
        request = with_weights(library, request, weights)
    result = run_with_progress(library, request)
    card = Card.model_validate(result)
    for skipped in result["skipped"]:
        remark(f"Skipped {skipped['file']}: {skipped['reason']}")
    for note in card.notes:
        remark(note)
    remark_on_serving(card)
    sentence = (
        f"Trained version {card.version} of {card.name} with {card.recipe} on {card.images} "
        f"images in {len(card.classes)} classes. Cross-validated accuracy: {accuracy_of(card)}."
    )
    print_result(result, sentence, as_json=as_json)


@app.command()
def classify(
    paths: Annotated[list[Path], typer.Argument(help="Images, folders or zips.")],
    model: Annotated[str | None, typer.Option(help="Needed when there are several.")] = None,
    version: Version = None,
    as_json: AsJson = False,
) -> None:
    """Label images with a trained model. Fails only if no image could be labelled."""
    library = open_library()
    chosen = find_model(library, model, version)
    with showing_progress("Loading the model") as show:
        outcomes = classify_paths(library, chosen, paths, show)
    rows = []
    for file, outcome in outcomes:
        if isinstance(outcome, TexsenseError):
            remark(f"{file}: {outcome}")
        else:
            probability = f"{outcome.probabilities[outcome.label]:.3f}"
            rows.append((file, outcome.label, probability, "yes" if outcome.unfamiliar else ""))
    signature = chosen.signature
    if as_json:
        print_json([describe_outcome(*each) | {"model": signature} for each in outcomes])
    elif rows:
        remark(f"{signature.name}, version {signature.version}, by {signature.recipe}")
        print_table(("file", "label", "probability", "unfamiliar"), rows)
    if not rows:
        raise typer.Exit(1)
