import shlex
from pathlib import Path
from typing import Annotated

import typer

from texsense.cli.library import open_library
from texsense.cli.output import AsJson, print_json, print_result, print_table, remark
lazy from texsense.classifiers.cards import Card
lazy from texsense.classifiers.exporting import export_to_path
lazy from texsense.classifiers.importing import import_from_path
lazy from texsense.classifiers.registry import delete_model, find_model, list_models, use_version

models = typer.Typer(help="Show, switch, move and delete trained models.", no_args_is_help=True)

Version = Annotated[int | None, typer.Option(help="By default, the served one.")]


def remark_on_serving(card: Card) -> None:
    if not card.served:
        name = ("-- " if card.name.startswith("-") else "") + shlex.quote(card.name)
        remark(
            "An earlier version is still the one served. "
            f"To switch: texsense models use {name} {card.version}"
        )


def accuracy_of(card: Card) -> str:
    return f"{card.validation.accuracy:.1%}" if card.validation else "unknown"


@models.command("list")
def list_(as_json: AsJson = False) -> None:
    """Show every version of every model. With --json, their whole cards."""
    cards = [model.card for model in list_models(open_library(), served_only=False)]
    if as_json:
        return print_json(cards)
    return print_table(
        ("model", "version", "served", "recipe", "classes", "images", "accuracy", "trained"),
        (
            (
                card.name,
                card.version,
                "yes" if card.served else "",
                card.recipe,
                len(card.classes),
                card.images,
                accuracy_of(card),
                f"{card.created_at.astimezone():%Y-%m-%d %H:%M}",
            )
            for card in cards
        ),
    )


@models.command()
def show(name: str, version: Version = None, as_json: AsJson = False) -> None:
    """Show a model's card: its recipe, weights, data and accuracy."""
    card = find_model(open_library(), name, version).card
    if as_json:
        return print_json(card)
    print(f"{card.name}, version {card.version}{' (served)' if card.served else ''}")
    print(f"Recipe: {card.recipe}", *(f"{key}={value}" for key, value in card.chosen.items()))
    for weights in card.weights:
        origin = "a local file" if weights.local else "the model hub"
        origin += ", fine-tuned" if weights.fine_tuned else ""
        print(f"Weights: {weights.backbone} from {origin}; licence {weights.licence or 'unknown'}")
    print(f"Data: {card.images} images of {card.samples} independent samples")
    print(f"Cross-validated accuracy: {accuracy_of(card)}", *card.notes, "", sep="\n")
    by_class = card.validation.by_class if card.validation else {}
    return print_table(
        ("class", "images", "accuracy"),
        (
            (label, images, f"{by_class[label]:.1%}" if label in by_class else None)
            for label, images in card.images_by_class.items()
        ),
    )


@models.command()
def use(name: str, version: int, as_json: AsJson = False) -> None:
    """Serve this version of a model, from the next request on."""
    card = use_version(open_library(), name, version).card
    print_result(card, f"Serving version {card.version} of {card.name}.", as_json=as_json)


@models.command()
def export(
    name: str,
    file: Annotated[Path | None, typer.Argument(help="By default, NAME-VERSION.texsense.")] = None,
    version: Version = None,
    as_json: AsJson = False,
) -> None:
    """Write a model to one new file, which `models import` takes."""
    library = open_library()
    model = find_model(library, name, version)
    path = export_to_path(library, model, file or Path())
    sentence = f"Wrote version {model.card.version} of {model.card.name} to {path}."
    print_result({"file": str(path), "model": model.signature}, sentence, as_json=as_json)


@models.command("import")
def import_(
    file: Annotated[Path, typer.Argument(help="A file from `models export`.")],
    name: Annotated[str | None, typer.Option(help="By default, the name in the file.")] = None,
    as_json: AsJson = False,
) -> None:
    """Add an exported model. A name in use gets a new version."""
    card = import_from_path(open_library(), file, name).card
    remark_on_serving(card)
    print_result(card, f"Imported {card.name} as version {card.version}.", as_json=as_json)


@models.command()
def delete(
    name: str,
    version: Annotated[int | None, typer.Option(help="Delete only this version.")] = None,
    as_json: AsJson = False,
) -> None:
    """Delete a model with all its versions. Images and cached features stay."""
    deleted = delete_model(open_library(), name, version)
    versions = ", ".join(str(model.card.version) for model in deleted)
    sentence = f"Deleted {deleted[0].card.name}, version {versions}."
    print_result({"deleted": len(deleted)}, sentence, as_json=as_json)
