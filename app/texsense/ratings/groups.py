"""Groups of observers, `all`, which pools them, and personal and simulated ones, which it omits."""

import sqlalchemy as sa
from pydantic import BaseModel

from texsense.errors import BadInput, Conflict
from texsense.ratings.attributes import key_for
from texsense.ratings.tables import groups
from texsense.runtime.database import Change
from texsense.runtime.names import checked_name

ALL = "all"
OBSERVERS = "observers"
PERSONAL = "personal"
SIMULATED = "simulated"
MAX_GROUPS = 200
# The key alone gives a group its kind, so it stays so when its export is imported elsewhere.
_PERSONAL_PREFIX = "corrections-by-"
_SIMULATED_SUFFIX = "-simulated"


class Group(BaseModel, frozen=True):
    key: str
    name: str
    kind: str


def group_key_for(name: str) -> str:
    return key_for(name).replace("_", "-")


def list_groups(connection: sa.Connection) -> list[Group]:
    rows = connection.execute(sa.select(groups).order_by(groups.c.position))
    return [Group(**row._mapping) for row in rows]


def get_group(connection: sa.Connection, name: str) -> Group:
    known = {group.key: group for group in list_groups(connection)}
    if group_key_for(name) not in known:
        public = ", ".join(key for key, group in known.items() if group.kind != PERSONAL)
        raise BadInput(f"There is no group {name!r}.", field="group", mend=f"Use one of {public}.")
    return known[group_key_for(name)]


def create_group(change: Change, name: str) -> Group:
    return store_group(change, new_group(name))


def new_group(name: str) -> Group:
    key = group_key_for(name)
    kind = SIMULATED if is_simulated(key) else OBSERVERS
    if key.startswith(_PERSONAL_PREFIX):
        kind = PERSONAL
    group = Group(key=key, name=checked_name(name, field="name"), kind=kind)
    if not group.key:
        raise BadInput("A group's name needs a letter or a digit.", field="name")
    return group


def personal_group(change: Change, person: str) -> Group:
    """It is created on first use."""
    if not group_key_for(checked_name(person, field="person")):
        raise BadInput("A person's name needs a letter or a digit.", field="person")
    return _stored_once(change, new_group(f"Corrections by {person.strip()}"))


def simulated_group(change: Change, like: str) -> Group:
    """Where simulated raters stand in for the group `like`. It is created on first use."""
    name = get_group(change.connection, like).name
    return _stored_once(change, new_group(f"{name} (simulated)"))


def is_simulated(key: str) -> bool:
    return f"-{key}".endswith(_SIMULATED_SUFFIX) and not key.startswith(_PERSONAL_PREFIX)


def _stored_once(change: Change, group: Group) -> Group:
    known = {each.key: each for each in list_groups(change.connection)}
    return known.get(group.key) or store_group(change, group)


def store_group(change: Change, group: Group) -> Group:
    existing = [known.key for known in list_groups(change.connection)]
    if group.key in existing:
        raise Conflict(
            f"The group {group.key!r} exists.", field="name", mend="Choose another name."
        )
    if len(existing) >= MAX_GROUPS:
        raise BadInput(f"A library holds at most {MAX_GROUPS} groups.", field="name")
    last = change.connection.execute(sa.select(sa.func.max(groups.c.position))).scalar_one()
    change.connection.execute(sa.insert(groups).values(position=last + 1, **group.model_dump()))
    return group


def members_of(group: str) -> sa.Select[str]:
    """The keys of the groups whose ratings count for this one."""
    own = groups.c.key == group  # `all` itself holds the published means that name no group
    return sa.select(groups.c.key).where(
        own | (groups.c.kind == OBSERVERS) if group == ALL else own
    )
