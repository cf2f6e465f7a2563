"""Works out which columns hold answers, and what each answers."""

import re
from collections import defaultdict
from dataclasses import dataclass, field

from texsense.errors import BadInput
from texsense.ratings.answers import Scale
from texsense.ratings.attributes import Attribute, new_attribute
from texsense.ratings.files import limits
from texsense.ratings.files.cells import is_gap, read_answer
from texsense.ratings.files.headings import (
    Role,
    attribute_name_in,
    is_bookkeeping,
    role_of,
    squashed,
)
from texsense.ratings.files.raters import column_of_raters
from texsense.ratings.files.sheets import Sheet
from texsense.ratings.files.survey import SurveyHeadings
from texsense.ratings.files.vocabulary import Vocabulary
from texsense.ratings.wording import listed, quoted

_WHO = (Role.RATER, Role.GROUP, Role.STUDY, Role.EXCLUDED, Role.REASON)
_WIDE_ROLES = (Role.IMAGE, *_WHO, Role.COUNT, Role.COLLECTION)
_COUNT_MARK = re.compile(r"^n[\W_]|[\W_]n$", re.IGNORECASE)  # as in contrast_n


@dataclass(frozen=True)
class AnswerColumn:
    place: int
    # Whichever is None is named by each row.
    attribute: Attribute | None = None
    image: str | None = None
    count_place: int | None = None


@dataclass
class Layout:
    roles: dict[Role, int]
    answers: list[AnswerColumn]
    ignored: list[str] = field(default_factory=list)

    @property
    def has_counts(self) -> bool:
        return Role.COUNT in self.roles or any(c.count_place is not None for c in self.answers)


class LayoutFinder:
    def __init__(
        self, sheet: Sheet, vocabulary: Vocabulary, scale: Scale, ignore: frozenset[str]
    ) -> None:
        self._headings, self._vocabulary, self._scale = sheet.headings, vocabulary, scale
        self._tallies = {place: sheet.tally(place) for place in range(len(sheet.headings))}
        self._filled = [place for place, cells in self._tallies.items() if any(cells)]
        self._open = [p for p in self._filled if squashed(sheet.headings[p]) not in ignore]
        self._sheet, self._ignore = sheet, ignore

    def find(self, survey: SurveyHeadings) -> Layout:
        asked = {p: pair for p in self._open if (pair := survey.split(self._headings[p]))}
        image = self._column_for(Role.IMAGE)
        if asked and (image is None or any(map(survey.is_certain, asked.values()))):
            layout = self._survey(asked)
        elif image is None:
            raise BadInput("The column of images is empty.", field="file", mend="Fill it in.")
        else:
            layout = self._long() or self._wide()
            if Role.RATER not in layout.roles and not layout.has_counts:
                rated = {column.place for column in layout.answers}
                free = [place for place in self._open if place not in rated]
                if (raters := column_of_raters(self._sheet, free, layout.roles)) is not None:
                    layout.roles[Role.RATER] = raters
        answers = sum(self._count_cells(column.place) for column in layout.answers)
        limits.check_limit(answers, limits.MAX_ANSWERS, "answers")
        used = {p for column in layout.answers for p in (column.place, column.count_place)}
        used.update(layout.roles.values())
        layout.ignored = [
            self._headings[p] or f"column {p + 1}" for p in self._filled if p not in used
        ]
        return layout

    def _survey(self, asked: dict[int, tuple[str, str]]) -> Layout:
        answers = [
            AnswerColumn(place, self._vocabulary.attribute(name), image)
            for place, (image, name) in asked.items()
            if squashed(name) not in self._ignore and self._holds_ratings(place, name)
        ]
        return Layout(self._roles(_WHO), answers)

    def _long(self) -> Layout | None:
        names = self._column_for(Role.ATTRIBUTE)
        if names is None or self._mostly_numbers(names):
            return None
        names_attributes = any(map(self._vocabulary.known_attribute, self._tallies[names]))
        if not names_attributes and self._has_attributes():
            return None
        if (answers := self._column_for(Role.ANSWER)) is not None:
            return Layout(self._roles(tuple(Role)), [AnswerColumn(answers)])
        if names_attributes:
            raise BadInput(
                f"The column {quoted(self._headings[names])} names attributes, "
                "but there are no answers in a column headed 'rating'.",
                field="file",
                mend="Give each answer a row, with the columns rater, image, attribute and rating.",
            )
        return None

    def _wide(self) -> Layout:
        roles = self._roles(_WIDE_ROLES)
        free = {p: self._headings[p] for p in self._open if p not in roles.values()}
        rated = [place for place, name in free.items() if self._holds_ratings(place, name)]
        # With nothing on the scale, the scale is likelier wrong than the columns.
        rated = rated or [
            p for p, name in free.items() if _may_be_attribute(name) and self._mostly_numbers(p)
        ]
        in_full = {self._vocabulary.exact_attribute(free[place]) for place in rated}
        places = defaultdict(list)
        for place in rated:
            name = free[place]
            known = self._vocabulary.known_attribute(name)
            if known and known in in_full and not self._vocabulary.exact_attribute(name):
                # Beside "roughness", "rough" is not short for it.
                attribute = self._vocabulary.add_attribute(new_attribute(attribute_name_in(name)))
            else:
                attribute = self._vocabulary.attribute(name)
            places[attribute].append(place)
        counts = {
            self._vocabulary.known_attribute(_COUNT_MARK.sub("", name)): place
            for place, name in free.items()
            if _COUNT_MARK.search(name)
        }
        answers = [
            AnswerColumn(self._only(found, attribute.key), attribute, None, counts.get(attribute))
            for attribute, found in places.items()
        ]
        return Layout(roles, answers)

    def _has_attributes(self) -> bool:
        return any(
            self._vocabulary.known_attribute(name)
            and squashed(name) not in Role.ANSWER.value.split()
            for name in (self._headings[place] for place in self._open)
        )

    def _holds_ratings(self, place: int, name: str) -> bool:
        if self._vocabulary.known_attribute(name):
            return True
        if not _may_be_attribute(name):
            return False
        # One step beyond the scale still counts, since 0-8 and 1-10 are common.
        near = Scale(self._scale.low - 1, self._scale.high + 1)
        resembles = self._vocabulary.resembled_attribute(name)
        return self._mostly_numbers(place, within=None if resembles else near)

    def _mostly_numbers(self, place: int, *, within: Scale | None = None) -> bool:
        numbers = sum(
            count
            for cell, count in self._tallies[place].items()
            if (answer := read_answer(cell)) and (within is None or within.holds(answer[0]))
        )
        return numbers > 0 and 2 * numbers >= self._count_cells(place)

    def _count_cells(self, place: int) -> int:
        return sum(count for cell, count in self._tallies[place].items() if not is_gap(cell))

    def _roles(self, wanted: tuple[Role, ...]) -> dict[Role, int]:
        return {role: place for role in wanted if (place := self._column_for(role)) is not None}

    def _column_for(self, role: Role) -> int | None:
        by_rank = defaultdict(list)
        for place in self._open:
            if (found := role_of(self._headings[place])) and found[0] is role:
                by_rank[found[1]].append(place)
        return self._only(by_rank[min(by_rank)], role.name.lower()) if by_rank else None

    def _only(self, places: list[int], what: str) -> int:
        if len(places) > 1:
            names = [f"{quoted(self._headings[p])} (column {p + 1})" for p in places]
            raise BadInput(
                f"Several columns give the {what}: {listed(names)}.",
                field="file",
                mend="Keep one, or leave the others out with --ignore NAME. "
                "Repeated answers go in rows of their own.",
            )
        return places[0]


def _may_be_attribute(name: str) -> bool:
    role = role_of(name)
    return not is_bookkeeping(name) and not (role and role[0] in _WIDE_ROLES)
