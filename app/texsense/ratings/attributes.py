"""The scales that textures are rated on, each from a low pole at 1 to a high pole at 9."""

import re
import unicodedata

import sqlalchemy as sa
from pydantic import BaseModel

from texsense.errors import BadInput, Conflict
from texsense.ratings.tables import attributes
from texsense.runtime.database import Change
from texsense.runtime.names import checked_name

LOWEST, HIGHEST = 1.0, 9.0
MAX_ATTRIBUTES = 200
# Attributes are parameters of a search, beside these.
RESERVED_KEYS = frozenset(
    {"group", "k", "offset", "limit", "source", "study", "collection", "label", "id", "weight"}
    | {"words", "like", "colour"}
)


class Attribute(BaseModel, frozen=True):
    key: str
    name: str
    low: str
    high: str
    definition: str

    @property
    def runs_against_its_name(self) -> bool:
        """As roughness does, where 1 is rough."""
        return self.key in (key_for(self.low), f"{key_for(self.low)}ness")

    def value_of_pole(self, word: str) -> float | None:
        """1 or 9 for a pole's words, with or without "highly"; None for any other word."""
        spellings = {
            re.sub("^highly_", "", key_for(self.low)): LOWEST,
            re.sub("^highly_", "", key_for(self.high)): HIGHEST,
        }
        if not self.runs_against_its_name:  # there, "high" could mean either end
            spellings = {"low": LOWEST, "high": HIGHEST} | spellings
        return spellings.get(re.sub("^highly_", "", key_for(word)))


def key_for(name: str) -> str:
    return re.sub(r"[\W_]+", "_", unicodedata.normalize("NFC", name).lower()).strip("_")


def list_attributes(connection: sa.Connection) -> list[Attribute]:
    rows = connection.execute(sa.select(attributes).order_by(attributes.c.position))
    return [Attribute(**row._mapping) for row in rows]


def get_attribute(connection: sa.Connection, name: str) -> Attribute:
    known = {attribute.key: attribute for attribute in list_attributes(connection)}
    if key_for(name) not in known:
        raise BadInput(
            f"There is no attribute {name[:40]!r}.",
            field="attribute",
            mend=f"Use one of {', '.join(known)}.",
        )
    return known[key_for(name)]


def create_attribute(change: Change, name: str, **description: str) -> Attribute:
    return store_attribute(change, new_attribute(name, **description))


def new_attribute(
    name: str, *, low: str = "Low", high: str = "High", definition: str = ""
) -> Attribute:
    attribute = Attribute(
        key=key_for(name),
        name=checked_name(name, field="name"),
        low=checked_name(low, field="low"),
        high=checked_name(high, field="high"),
        definition=definition and checked_name(definition, field="definition"),
    )
    if not attribute.key or attribute.key in RESERVED_KEYS:
        raise BadInput(
            f"{name!r} can't name an attribute, since a search could not ask for it.",
            field="name",
            mend=f"Use a word other than {', '.join(sorted(RESERVED_KEYS))}.",
        )
    return attribute


def store_attribute(change: Change, attribute: Attribute) -> Attribute:
    existing = [known.key for known in list_attributes(change.connection)]
    if attribute.key in existing:
        raise Conflict(
            f"The attribute {attribute.key!r} exists.", field="name", mend="Choose another name."
        )
    if len(existing) >= MAX_ATTRIBUTES:
        raise BadInput(f"A library holds at most {MAX_ATTRIBUTES} attributes.", field="name")
    last = change.connection.execute(sa.select(sa.func.max(attributes.c.position))).scalar_one()
    change.connection.execute(
        sa.insert(attributes).values(position=last + 1, **attribute.model_dump())
    )
    return attribute
