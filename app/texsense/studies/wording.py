"""Every word that a participant sees."""

import json
from difflib import get_close_matches
from functools import cache
from importlib.resources import files
from typing import Any

import sqlalchemy as sa
from pydantic import BaseModel

from texsense.errors import BadInput
from texsense.ratings.attributes import Attribute, get_attribute
from texsense.ratings.groups import ALL, get_group
from texsense.studies.design import AttributeWording, Design, Question

# No question takes free text, in which someone could leave a name. Age takes a number.
CHOICES: dict[Question, tuple[str, ...]] = {
    "age": (),
    "gender": ("woman", "man", "other"),
    "major": ("art", "humanities", "social", "science", "engineering", "health", "other"),
    "vision": ("normal", "corrected", "colour", "impaired"),
}


class Wording(BaseModel):
    texts: dict[str, str]
    attributes: list[Attribute]
    # Labels by key.
    groups: dict[str, str]
    # The tokens of each attribute's examples, from low to high.
    examples: dict[str, list[str]] = {}


class Defaults(BaseModel):
    design: Design
    texts: dict[str, str]


def defaults() -> Defaults:
    return Defaults(design=Design(), texts=default_texts())


@cache
def default_texts() -> dict[str, str]:
    content = files("texsense.studies").joinpath("texts/en.json").read_bytes()
    texts: dict[str, str] = json.loads(content)
    return texts


def with_keys(connection: sa.Connection, design: Design) -> Design:
    """The design with each attribute and group named by its key, and only once."""

    def attribute(name: str) -> str:
        return get_attribute(connection, name).key

    keyed: dict[str, Any] = {
        "attributes": list(dict.fromkeys(map(attribute, design.attributes))),
        "groups": list(dict.fromkeys(_group_key(connection, name) for name in design.groups)),
        "questions": list(dict.fromkeys(design.questions)),
        "examples": {attribute(name): ids for name, ids in design.examples.items()},
        "wording": {attribute(name): words for name, words in design.wording.items()},
        "group_labels": {
            _group_key(connection, name): label for name, label in design.group_labels.items()
        },
    }
    if ALL in keyed["groups"] and len(keyed["groups"]) > 1:
        raise BadInput(
            f"{ALL!r} already takes in the other groups.",
            field="groups",
            mend="Name it alone, for a study without groups.",
        )
    return design.model_copy(update=keyed)


def _group_key(connection: sa.Connection, name: str) -> str:
    group = get_group(connection, name)
    if group.kind != "observers" and group.key != ALL:
        raise BadInput(
            f"{group.key!r} is a {group.kind} group.",
            field="groups",
            mend="Use groups of observers.",
        )
    return group.key


def wording_of(connection: sa.Connection, design: Design) -> Wording:
    for key in design.texts.keys() - default_texts().keys():
        close = get_close_matches(key, default_texts(), 1)
        raise BadInput(
            f"There is no text {key[:40]!r}.",
            field="texts",
            mend=f"Did you mean {close[0]}?"
            if close
            else "`texsense studies defaults` lists them.",
        )
    return Wording(
        texts=default_texts() | design.texts,
        attributes=[
            get_attribute(connection, key).model_copy(
                update=design.wording.get(key, AttributeWording()).model_dump(exclude_none=True)
            )
            for key in design.attributes
        ],
        groups={
            key: design.group_labels.get(key) or get_group(connection, key).name
            for key in design.groups
        },
    )
