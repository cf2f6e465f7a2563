"""Turns the rows of a table into answers."""

from collections import defaultdict
from functools import cache, partial

from texsense.errors import BadInput
from texsense.ratings.answers import Answer, Answers, Question, Scale
from texsense.ratings.attributes import HIGHEST, LOWEST, Attribute, new_attribute
from texsense.ratings.files.cells import is_gap, read_answer, read_count, read_flag
from texsense.ratings.files.headings import Role, is_bookkeeping, squashed
from texsense.ratings.files.images import ImageMatcher
from texsense.ratings.files.layouts import AnswerColumn, Layout
from texsense.ratings.files.marks import ExclusionMarks
from texsense.ratings.files.sheets import Row, Sheet
from texsense.ratings.files.vocabulary import Vocabulary
from texsense.ratings.groups import ALL, group_key_for, is_simulated, new_group
from texsense.ratings.options import ImportOptions
from texsense.ratings.wording import quoted
from texsense.runtime.names import checked_name

_WHO = (Role.RATER, Role.GROUP, Role.GROUP_NAME, Role.STUDY, Role.EXCLUDED, Role.REASON)
_WHAT = (Role.ATTRIBUTE, Role.ATTRIBUTE_NAME, Role.LOW_POLE, Role.HIGH_POLE, Role.DEFINITION)
_SCALE = (Role.SCALE_MIN, Role.SCALE_MAX, Role.REVERSED)
_OPTION_FIELDS = ("group", "scale", "reverse")


class RowReader:
    def __init__(
        self,
        layout: Layout,
        vocabulary: Vocabulary,
        images: ImageMatcher,
        scale: Scale,
        options: ImportOptions,
    ) -> None:
        self._layout, self._vocabulary, self._images = layout, vocabulary, images
        self._scale, self._options = scale, options
        self._ignore = frozenset(map(squashed, options.ignore))
        # An added empty cell stands for every column that the table lacks.
        self._places = [
            [layout.roles.get(role, -1) for role in roles]
            for roles in (_WHO, _WHAT, _SCALE, (Role.IMAGE, Role.COLLECTION, Role.COUNT))
        ]
        # Cells repeat, so each distinct one is worked out once.
        self._group = cache(self._find_group)
        self._attribute = cache(self._find_attribute)
        self._reading = cache(self._read_cell)
        self._rater = cache(partial(checked_name, field="rater"))
        self._is_gap = cache(is_gap)
        self.studies: dict[str, Answers] = defaultdict(dict)
        self.marks = ExclusionMarks()

    def read(self, sheet: Sheet) -> None:
        for number, (line, row) in enumerate(zip(sheet.lines, sheet.rows, strict=True), 1):
            if columns := [c for c in self._layout.answers if not self._is_gap(row[c.place])]:
                try:
                    self._read_row((*row, ""), columns, line, number, sheet.header_line)
                except BadInput as error:
                    field = error.field if error.field in _OPTION_FIELDS else "file"
                    raise BadInput(
                        f"Line {line}: {error.cause}", field=field, mend=error.mend
                    ) from None

    def _read_row(
        self, row: Row, columns: list[AnswerColumn], line: int, number: int, header_line: int
    ) -> None:
        who, what, scale_cells, where = ([row[p] for p in places] for places in self._places)
        rater, group_cell, group_name, study, excluded, reason = who
        image, collection, count = where
        if not (image or columns[0].image):
            raise BadInput("There are answers but no image.", mend="Name it, or remove the row.")
        if columns[0].image and Role.RATER not in self._layout.roles:
            rater = f"respondent {number}"
        if not rater and not count and Role.RATER in self._layout.roles:
            raise BadInput(
                "There are answers but no rater.",
                mend="Name the rater in every row, also where cells were merged.",
            )
        rater_id = self._rater(rater) if rater else None
        group = self._group(group_cell, group_name, bool(rater))
        if rater_id and Role.EXCLUDED in self._layout.roles:
            self.marks.read(line, (study, group, rater_id), excluded, reason)
        for column in columns:
            attribute = column.attribute or self._attribute(*what)
            if attribute is None:
                continue
            raw, scale = self._reading(row[column.place], attribute.key, *scale_cells)
            if column.image:
                texture_id = self._images.texture_id(column.image, "", header_line)
            else:
                texture_id = self._images.texture_id(image, collection, line)
            own_count = "" if column.count_place is None else row[column.count_place]
            answer = Answer(raw, scale, 1 if rater else _votes(own_count or count), line)
            question = Question(group, rater_id, texture_id, attribute.key)
            self.studies[study].setdefault(question, []).append(answer)

    def _find_group(self, cell: str, full_name: str, has_rater: bool) -> str:
        vocabulary, option = self._vocabulary, self._options.group
        stated = None
        if full_name and new_group(full_name).key == cell:
            stated = vocabulary.add_group(new_group(full_name)).key
        elif cell:
            stated = vocabulary.group(cell).key
        chosen = vocabulary.group(option).key if option else None
        if stated and chosen and stated != chosen:
            raise BadInput(
                f"The group is {quoted(cell)}, but --group says {chosen}.",
                field="group",
                mend="Leave --group out, or overrule the column with --ignore group.",
            )
        key = stated or chosen
        if key and is_simulated(key) != is_simulated(stated or group_key_for(full_name)):
            raise BadInput(
                f"These raters can't join {key}: simulated raters and people are never mixed.",
                field="group",
                mend="Simulated raters need a column 'group' whose names end in '(simulated)'.",
            )
        if (has_rater and key in (None, ALL)) or (not key and Role.GROUP in self._layout.roles):
            known = ", ".join(key for key in vocabulary.groups if key != ALL)
            raise BadInput(
                f"A rater can't be in {ALL!r}, which pools the groups."
                if key
                else "The raters' group is missing.",
                field="group",
                mend=f"Give one of {known} with --group, or a new one with --group NAME --create.",
            )
        return key or ALL

    def _find_attribute(
        self, cell: str, name: str, low: str, high: str, definition: str
    ) -> Attribute | None:
        vocabulary = self._vocabulary
        if not cell:
            raise BadInput("There is an answer but no attribute.", mend="Name it.")
        described = new_attribute(name, low=low, high=high) if name and low and high else None
        if squashed(cell) in self._ignore or (
            not described and is_bookkeeping(cell) and not vocabulary.known_attribute(cell)
        ):
            self._layout.ignored.append(cell)
            return None
        if described is None or described.key != cell:
            return vocabulary.attribute(cell)
        attribute = vocabulary.add_attribute(
            new_attribute(name, low=low, high=high, definition=definition)
        )
        if attribute.value_of_pole(low) == HIGHEST and not self._is_flipped(attribute.key):
            raise _runs_the_other_way(attribute, f"The low pole is {quoted(low)}")
        return attribute

    def _read_cell(self, cell: str, key: str, *scale_cells: str) -> tuple[float, Scale]:
        if (answer := read_answer(cell)) is None:
            raise BadInput(
                f"The answer for {key} is {quoted(cell)}, which is not a number.",
                mend="Correct it, or empty the cell if there was no answer.",
            )
        raw, label = answer
        scale = self._stated_scale(*scale_cells)
        scale = scale._replace(reversed=scale.reversed != self._is_flipped(key))
        attribute = self._vocabulary.attributes[key]
        pole = attribute.value_of_pole(label) if label else None
        is_new = attribute in self._vocabulary.new_attributes
        if pole and not is_new and scale.value_of(raw) == LOWEST + HIGHEST - pole:
            raise _runs_the_other_way(attribute, f"The answer is {quoted(cell)}")
        return raw, scale

    def _stated_scale(self, low: str, high: str, flag: str) -> Scale:
        if not (low or high):
            return self._scale
        lowest, highest, is_reversed = read_answer(low), read_answer(high), read_flag(flag)
        if not lowest or not highest or lowest[0] >= highest[0] or is_reversed is None:
            raise BadInput(
                "The answer's scale can't be read.",
                mend="Put scale_min below scale_max, and yes or no under reversed.",
            )
        scale = Scale(lowest[0], highest[0], is_reversed)
        if self._options.scale and scale[:2] != self._scale[:2]:
            raise BadInput(
                f"The scale is {scale}, but --scale says {self._scale}.",
                field="scale",
                mend="Leave --scale out, or change scale_min and scale_max in the file.",
            )
        return scale

    def _is_flipped(self, key: str) -> bool:
        named = map(self._vocabulary.named_by_option, self._options.reverse)
        return key in named


def _votes(count: str) -> int:
    votes = 1 if is_gap(count) else read_count(count)
    if votes is None:
        raise BadInput(
            f"The number of raters is {quoted(count)}.",
            mend="Give a whole number from 1 up, without separators.",
        )
    return votes


def _runs_the_other_way(attribute: Attribute, evidence: str) -> BadInput:
    return BadInput(
        f"{evidence}, but {attribute.key} runs from {attribute.low} at 1 to {attribute.high} at 9.",
        field="reverse",
        mend=f"Use --reverse {attribute.key} exactly when the file's scale runs the other way.",
    )
