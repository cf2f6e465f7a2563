"""Statistics as the terminal and the report print them."""

from collections import defaultdict

from texsense.ratings.attributes import Attribute
from texsense.ratings.statistics.records import MEASURES, Interval
from texsense.ratings.wording import listed
from texsense.studies.results.records import Agreement, DescribedAgreement


def figure(value: float | None, decimals: int = 2) -> str:
    return "undefined" if value is None else f"{value:z.{decimals}f}"


def interval(ends: Interval | None) -> str:
    return f"[{figure(ends[0])}, {figure(ends[1])}]" if ends else ""


def p_value(p: float | None) -> str:
    if p is None:
        return ""
    return "< .001" if p < 0.001 else f"{p:.3f}".removeprefix("0")


def with_pole(attribute: Attribute | DescribedAgreement) -> str:
    """Some attributes run against their names."""
    return f"{attribute.name} (9 = {attribute.high})"


def reasons(result: Agreement) -> list[str]:
    """Why measures are undefined, with each reason given once."""
    names: dict[tuple[str, str], list[str]] = defaultdict(list)
    for attribute in result.attributes.values():
        for measure, reason in attribute.undefined.items():
            names[measure, reason].append(attribute.name)
    measures: dict[tuple[str, str], list[str]] = defaultdict(list)
    for (measure, reason), which in names.items():
        where = "" if len(which) == len(result.attributes) else f" for {listed(which)}"
        measures[where, reason].append(MEASURES[measure])
    return [
        f"{', '.join(which)}: undefined{where}. {reason}"
        for (where, reason), which in measures.items()
    ]
