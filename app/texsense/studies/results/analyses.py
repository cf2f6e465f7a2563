"""The statistics of a dataset, with the words that a reader needs beside them."""

from collections.abc import Sequence

from texsense.errors import BadInput, TooLarge
from texsense.ratings.groups import group_key_for
from texsense.ratings.statistics.agreement import measure_agreement
from texsense.ratings.statistics.correlations import correlate_attributes
from texsense.ratings.statistics.differences import compare_groups
from texsense.ratings.statistics.records import MEASURES, AttributeAgreement
from texsense.ratings.wording import listed, quoted
from texsense.studies.results.dataset import Dataset
from texsense.studies.results.records import (
    Agreement,
    Correlations,
    DescribedAgreement,
    Differences,
)

MOST_COMPARED = 12
_ONLY_MEANS = AttributeAgreement(
    undefined=dict.fromkeys(MEASURES, "There are only published means, not raters' own answers.")
)


def agreement(data: Dataset) -> Agreement:
    seed = data.description.seed
    found = dict.fromkeys(data.published, _ONLY_MEANS) | measure_agreement(data.answers, seed=seed)
    attributes = {
        each.key: DescribedAgreement(**dict(found[each.key]), **dict(each))
        for each in data.description.attributes
        if each.key in found
    }
    return Agreement(**dict(data.scope), seed=seed, attributes=attributes)


def differences(data: Dataset, between: Sequence[str] = ()) -> Differences:
    """Between the groups of the dataset, which are all people or all simulated."""
    known = {group.key: group for group in data.groups}
    keys = list(dict.fromkeys(map(group_key_for, between))) or list(known)
    if between and (len(keys) < 2 or not set(keys) <= set(known)):
        raise BadInput(
            f"The groups {listed([quoted(name) for name in between])} can't be compared here.",
            field="between",
            mend=f"Name two or more groups with answers that count: {listed(known) or 'none'}. "
            "For simulated raters, set the group to simulated.",
        )
    if len(keys) > MOST_COMPARED:
        raise TooLarge(
            f"{len(keys)} groups are too many to compare in pairs.",
            field="between",
            mend=f"Name up to {MOST_COMPARED} of them.",
        )
    order = {attribute.key: place for place, attribute in enumerate(data.attributes)}
    items = sorted(compare_groups(data.answers, keys), key=lambda item: order[item.attribute])
    scope = dict(data.scope)
    if len(keys) == 1:
        scope["notes"] = [*scope["notes"], "There is only one group, so nothing to compare."]
    groups = [known[key] for key in keys]
    return Differences(**scope, groups=groups, attributes=data.attributes, items=items)


def correlations(data: Dataset) -> Correlations:
    items = correlate_attributes(data.answers, [attribute.key for attribute in data.attributes])
    return Correlations(**dict(data.scope), attributes=data.attributes, items=items)
