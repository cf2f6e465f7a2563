import shlex
from pathlib import Path
from typing import Annotated, Any

import typer

from texsense.cli.jobs import run_with_progress
from texsense.cli.library import open_library
from texsense.cli.output import AsJson, console, print_json, print_result, print_table, remark
from texsense.errors import BadInput, TexsenseError

app = typer.Typer()
models = typer.Typer(help="List, switch and delete trained models.", no_args_is_help=True)
app.add_typer(models, name="models")


@app.command()
def recipes(as_json: AsJson = False) -> None:
    """Show the methods that a classifier can be trained with."""
    from texsense.classifiers.recipes import list_recipes

    found = list_recipes()
    if as_json:
        return print_json(found)
    return print_table(
        ("recipe", "backbone", "description"),
        ((r.name + (" (default)" if r.default else ""), r.backbone, r.description) for r in found),
    )


@app.command()
def train(
    name: Annotated[str, typer.Option(help="The model's name. One in use gets a new version.")],
    path: Annotated[
        Path | None, typer.Argument(help="A folder or zip with a subfolder for each class.")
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
    from texsense.classifiers.recipes import recipe_by_name_or_path
    from texsense.workflows.training import collection_request, path_request, with_weights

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
    card = run_with_progress(library, request)
    _remark_on(card)
    sentence = (
        f"Trained version {card['version']} of {card['name']} with {card['recipe']} "
        f"on {card['images']} images in {len(card['classes'])} classes."
    )
    print_result(card, sentence, as_json=as_json)


def _remark_on(card: dict[str, Any]) -> None:
    for skipped in card["skipped"]:
        remark(f"Skipped {skipped['file']}: {skipped['reason']}")
    for note in card["notes"]:
        remark(note)
    if not card["served"]:
        name = ("-- " if card["name"].startswith("-") else "") + shlex.quote(card["name"])
        remark(
            "An earlier version is still the one served. "
            f"To switch: texsense models use {name} {card['version']}"
        )


@app.command()
def classify(
    paths: Annotated[list[Path], typer.Argument(help="Images, folders or zips.")],
    model: Annotated[str | None, typer.Option(help="Needed when there are several.")] = None,
    version: Annotated[int | None, typer.Option(help="By default, the served one.")] = None,
    as_json: AsJson = False,
) -> None:
    """Label images with a trained model. Fails only if no image could be labelled."""
    from texsense.classifiers.answers import describe_outcome
    from texsense.classifiers.files import classify_paths
    from texsense.classifiers.registry import find_model

    library = open_library()
    chosen = find_model(library, model, version)
    terminal = console(stderr=True)
    with terminal.status("Loading the model") as status:

        def show(stage: str, done: int, total: int | None) -> None:
            text = f"{stage}: {done}/{total}" if total else stage
            if terminal.is_terminal:
                status.update(text)
            elif total:
                remark(text)

        outcomes = classify_paths(library, chosen, paths, show)
    rows = []
    for file, outcome in outcomes:
        if isinstance(outcome, TexsenseError):
            remark(f"{file}: {outcome}")
        else:
            rows.append((file, outcome.label, f"{outcome.probabilities[outcome.label]:.3f}"))
    signature = chosen.signature
    if as_json:
        print_json([describe_outcome(*each) | {"model": signature} for each in outcomes])
    elif rows:
        remark(f"{signature.name}, version {signature.version}, on {signature.backbone}")
        print_table(("file", "label", "probability"), rows)
    if not rows:
        raise typer.Exit(1)


@models.command("list")
def list_(as_json: AsJson = False) -> None:
    """Show every version of every model. With --json, their whole cards."""
    from texsense.classifiers.registry import list_models

    cards = [model.card for model in list_models(open_library(), served_only=False)]
    if as_json:
        return print_json(cards)
    return print_table(
        ("model", "version", "served", "recipe", "classes", "images", "trained"),
        (
            (
                card.name,
                card.version,
                "yes" if card.served else "",
                card.recipe,
                len(card.classes),
                card.images,
                f"{card.created_at.astimezone():%Y-%m-%d %H:%M}",
            )
            for card in cards
        ),
    )


@models.command()
def use(name: str, version: int, as_json: AsJson = False) -> None:
    """Serve this version of a model, from the next request on."""
    from texsense.classifiers.registry import use_version

    card = use_version(open_library(), name, version).card
    print_result(card, f"Serving version {card.version} of {card.name}.", as_json=as_json)


@models.command()
def delete(
    name: str,
    version: Annotated[int | None, typer.Option(help="Delete only this version.")] = None,
    as_json: AsJson = False,
) -> None:
    """Delete a model with all its versions. Images and cached features stay."""
    from texsense.classifiers.registry import delete_model

    deleted = delete_model(open_library(), name, version)
    versions = ", ".join(str(model.card.version) for model in deleted)
    sentence = f"Deleted {deleted[0].card.name}, version {versions}."
    print_result({"deleted": len(deleted)}, sentence, as_json=as_json)
