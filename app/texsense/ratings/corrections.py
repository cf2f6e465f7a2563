"""One person's own values for a texture. They are ratings in a group that `all` leaves out."""

from collections.abc import Mapping

import sqlalchemy as sa
from pydantic import BaseModel

from texsense.catalog.browse import require_textures
from texsense.catalog.revisions import stamp_textures
from texsense.errors import BadInput
from texsense.ratings.attributes import HIGHEST, LOWEST, get_attribute
from texsense.ratings.groups import PERSONAL, group_key_for, list_groups, new_group, personal_group
from texsense.ratings.means import get_study_id
from texsense.ratings.tables import ratings, studies
from texsense.runtime.database import insert_or_ignore
from texsense.runtime.library import Library
from texsense.runtime.names import MAX_NAME_LENGTH

STUDY = "corrections"


class Corrections(BaseModel):
    group: str
    # All of this person's for the texture, earlier ones too.
    values: dict[str, float]


def is_personal(group_name: str) -> bool:
    """Whether or not the group exists."""
    key = group_key_for(group_name)[:MAX_NAME_LENGTH]
    return bool(key) and new_group(key).kind == PERSONAL


def correct_texture(
    library: Library, texture_id: int, person: str, values: Mapping[str, float | None]
) -> Corrections:
    """A value replaces the person's earlier one, and None withdraws it."""
    with library.database.change() as change:
        connection = change.connection
        require_textures(connection, [texture_id])
        by_key = {get_attribute(connection, name).key: value for name, value in values.items()}
        given = {key: value for key, value in by_key.items() if value is not None}
        for key, value in given.items():
            if not LOWEST <= value <= HIGHEST:
                raise BadInput(
                    f"{key} can't be {value:g}.", field=key, mend="Use a number from 1 to 9."
                )
        existing = [each.key for each in list_groups(connection)]
        group = personal_group(change, person).key
        if group not in existing and not given:  # nothing could remove the empty group again
            raise BadInput(
                f"{person!r} has no corrections to withdraw.",
                field="person",
                mend="Check the name, or give a value.",
            )
        own = (ratings.c.group_key == group) & (ratings.c.texture_id == texture_id)
        connection.execute(sa.delete(ratings).where(own, ratings.c.attribute_key.in_(by_key)))
        if given:
            connection.execute(insert_or_ignore(connection, studies).values(name=STUDY))
            answer = sa.insert(ratings).values(
                study_id=get_study_id(connection, STUDY),
                texture_id=texture_id,
                group_key=group,
                rater=group,
                repeat=1,
                votes=1,
                scale_min=LOWEST,
                scale_max=HIGHEST,
                reversed=False,
            )
            rows = [{"attribute_key": key, "raw": v, "value": v} for key, v in given.items()]
            connection.execute(answer, rows)
        stamp_textures(change, [texture_id])
        standing = sa.select(ratings.c.attribute_key, ratings.c.value).where(
            own, ratings.c.replaced_by.is_(None)
        )
        return Corrections(group=group, values=dict(connection.execute(standing).all()))
