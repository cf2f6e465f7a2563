"""From a file's bytes to checked answers. Nothing here writes to the library."""

from dataclasses import dataclass

from texsense.errors import BadInput
from texsense.ratings.answers import Answers, Scale, parse_scale
from texsense.ratings.attributes import Attribute
from texsense.ratings.files.extra_rows import drop_extra_rows
from texsense.ratings.files.headings import Role, squashed
from texsense.ratings.files.images import ImageMatcher
from texsense.ratings.files.layouts import LayoutFinder
from texsense.ratings.files.ranges import note_on_short_scale, refuse_answers_off_scale
from texsense.ratings.files.raters import refuse_repeated_means
from texsense.ratings.files.rows import RowReader
from texsense.ratings.files.sheets import read_sheet
from texsense.ratings.files.survey import SurveyHeadings
from texsense.ratings.files.vocabulary import Vocabulary
from texsense.ratings.groups import ALL, Group
from texsense.ratings.options import ImportOptions
from texsense.ratings.wording import listed, quoted


@dataclass(frozen=True)
class ParsedFile:
    # By the text in the study column, which is empty where there is none.
    studies: dict[str, Answers]
    attributes: list[Attribute]
    groups: list[Group]
    ignored_columns: list[str]
    notes: list[str]
    is_export: bool
    # The reasons, by the lines that mark their rater as excluded.
    exclusions: dict[int, str]


def parse_file(
    content: bytes, vocabulary: Vocabulary, images: ImageMatcher, options: ImportOptions
) -> ParsedFile:
    scale = parse_scale(options.scale) if options.scale else Scale()
    survey = SurveyHeadings(vocabulary, images)
    sheet = read_sheet(content, survey.header_score, sheet=options.sheet, encoding=options.encoding)
    drop_extra_rows(sheet, images)
    if not sheet.rows:
        raise BadInput("The file has headings but no rows.", field="file", mend="Export it again.")
    ignore = frozenset(map(squashed, options.ignore))
    layout = LayoutFinder(sheet, vocabulary, scale, ignore).find(survey)
    reader = RowReader(layout, vocabulary, images, scale, options)
    reader.read(sheet)
    studies = list(reader.studies.values())
    if not studies:
        raise BadInput(
            f"No ratings were found under {listed([quoted(h) for h in sheet.headings], shown=20)}.",
            field="file",
            mend="Head each column of answers with its attribute, such as 'contrast'.",
        )
    if not options.create:
        vocabulary.refuse_new_words()
    rated = {question.attribute for answers in studies for question in answers}
    groups = {question.group for answers in studies for question in answers}
    _refuse_idle_reversals(options, vocabulary, rated)
    refuse_answers_off_scale(studies)
    images.refuse_failures()
    if not layout.has_counts:
        refuse_repeated_means(studies)

    notes = sheet.notes + _notes_on_names(vocabulary) + _notes_on_means(studies, groups)
    if not options.scale and Role.SCALE_MIN not in layout.roles:
        notes += note_on_short_scale(studies)
    if reader.marks.reason_by_line:
        notes.append(
            "Raters marked as excluded come in excluded, if their answers are new here. "
            "For others, use `texsense ratings exclude`."
        )
    return ParsedFile(
        studies=dict(reader.studies),
        attributes=[a for key, a in vocabulary.attributes.items() if key in rated],
        groups=[group for key, group in vocabulary.groups.items() if key in groups],
        ignored_columns=list(dict.fromkeys(layout.ignored)),
        notes=notes,
        is_export=Role.SCALE_MIN in layout.roles,
        exclusions=reader.marks.reason_by_line,
    )


def _refuse_idle_reversals(options: ImportOptions, vocabulary: Vocabulary, rated: set[str]) -> None:
    for name in options.reverse:
        if vocabulary.named_by_option(name) not in rated:
            raise BadInput(
                f"The file has no ratings of {quoted(name)} to reverse.",
                field="reverse",
                mend=f"Use one of {listed(sorted(rated), shown=20)}.",
            )


def _notes_on_names(vocabulary: Vocabulary) -> list[str]:
    notes = [f"{quoted(n)} was read as {key}." for n, key in vocabulary.short_forms_read.items()]
    return notes + [
        f"{attribute.key} is a new attribute, apart from {similar}."
        for attribute in vocabulary.new_attributes
        if (similar := vocabulary.resembled_attribute(attribute.name))
    ]


def _notes_on_means(studies: list[Answers], groups: set[str]) -> list[str]:
    notes = []
    if any(question.rater is None for answers in studies for question in answers):
        notes.append(
            "Rows with no rater were taken as published means. "
            "Each weighs as the number of raters in its column 'n', or as one."
        )
    if ALL in groups:
        notes.append(f"Means with no group count only in searches of {ALL!r}.")
    return notes
