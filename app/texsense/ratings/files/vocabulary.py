"""Matches a file's words for attributes and groups to the library's, and collects new ones."""

import difflib
import re
from collections.abc import Sequence

from texsense.errors import BadInput
from texsense.ratings.attributes import MAX_ATTRIBUTES, Attribute, key_for, new_attribute
from texsense.ratings.files.headings import attribute_name_in, squashed
from texsense.ratings.files.limits import check_limit
from texsense.ratings.groups import MAX_GROUPS, Group, new_group
from texsense.ratings.wording import listed, quoted

# "density" and "complexity" are absent on purpose: other studies mean other things by them.
SHORT_FORMS = {
    form: key
    for key, forms in {
        "repetitiveness": "repetitive",
        "granularity": "granular",
        "randomness": "random",
        "coarseness": "coarse",
        "directionality": "direction directional",
        "roughness": "rough",
        "regularity": "regular",
        "local_direction_consistency": "oriented locallyoriented localorientation localdirection",
        "homogeneity": "homogeneous uniform uniformity",
    }.items()
    for form in forms.split()
}


class Vocabulary:
    def __init__(self, attributes: Sequence[Attribute], groups: Sequence[Group]) -> None:
        self.attributes = {attribute.key: attribute for attribute in attributes}
        self.groups = {group.key: group for group in groups}
        self.new_attributes: list[Attribute] = []
        self.new_groups: list[Group] = []
        self.short_forms_read: dict[str, str] = {}
        self._attribute_keys = {squashed(key): key for key in self.attributes}
        self._group_keys = {squashed(key): key for key in self.groups}

    def exact_attribute(self, name: str) -> Attribute | None:
        if name in self.attributes:
            return self.attributes[name]
        key = self._attribute_keys.get(squashed(name))
        key = key or self._attribute_keys.get(squashed(attribute_name_in(name)))
        return self.attributes[key] if key else None

    def known_attribute(self, name: str) -> Attribute | None:
        short_for = SHORT_FORMS.get(squashed(attribute_name_in(name)), "")
        return self.exact_attribute(name) or self.attributes.get(short_for)

    def named_by_option(self, name: str) -> str:
        known = self.attributes.get(key_for(name)) or self.known_attribute(name)
        return known.key if known else name

    def attribute(self, name: str) -> Attribute:
        known = self.known_attribute(name)
        if known and not self.exact_attribute(name):
            self.short_forms_read[name] = known.key
        try:
            return known or self.add_attribute(new_attribute(attribute_name_in(name)))
        except BadInput as error:
            mend = "Rename it in the file, or leave it out with --ignore NAME."
            raise BadInput(error.cause, field="file", mend=mend) from None

    def add_attribute(self, attribute: Attribute) -> Attribute:
        if attribute.key not in self.attributes:
            self.attributes[attribute.key] = attribute
            self.new_attributes.append(attribute)
            check_limit(len(self.new_attributes), MAX_ATTRIBUTES, "attributes")
        return self.attributes[attribute.key]

    def group(self, name: str) -> Group:
        spelling = squashed(name)
        bare = re.sub("s?(major|student|group)s?$", "", spelling)  # the paper's "Art-Major"
        key = self._group_keys.get(spelling) or self._group_keys.get(bare)
        return self.groups[key] if key else self.add_group(new_group(name))

    def add_group(self, group: Group) -> Group:
        if group.key not in self.groups:
            self.groups[group.key] = group
            self.new_groups.append(group)
            check_limit(len(self.new_groups), MAX_GROUPS, "groups")
        return self.groups[group.key]

    def resembled_attribute(self, name: str) -> str | None:
        return _resembled(squashed(attribute_name_in(name)), self._attribute_keys)

    def refuse_new_words(self) -> None:
        causes = []
        if self.new_attributes:
            names = [
                _suggesting(attribute.name, self.resembled_attribute(attribute.name))
                for attribute in self.new_attributes
            ]
            causes.append(f"The library has no attribute {listed(names, shown=20)}.")
        if self.new_groups:
            names = [
                _suggesting(group.name, _resembled(squashed(group.name), self._group_keys))
                for group in self.new_groups
            ]
            causes.append(f"The library has no group {listed(names)}.")
        if causes:
            skip = " To leave a column out, use --ignore NAME." if self.new_attributes else ""
            raise BadInput(
                " ".join(causes),
                field="create",
                mend=f"Correct the spelling, or add what is new with --create.{skip}",
            )


def _resembled(spelling: str, keys: dict[str, str]) -> str | None:
    close = difflib.get_close_matches(spelling, keys, n=1, cutoff=0.75)
    close += [known for known in keys if len(spelling) > 4 and spelling in known]
    return keys[close[0]] if close else None


def _suggesting(name: str, key: str | None) -> str:
    return f"{quoted(name)} (did you mean {key}?)" if key else quoted(name)
