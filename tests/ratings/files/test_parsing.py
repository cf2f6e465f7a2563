import csv
import io
import zipfile

import openpyxl
import pytest

from tests.ratings.samples import ANSWERS, table, wide, workbook
from texsense.errors import BadInput, TooLarge
from texsense.ratings.files import limits

STEMS = ["oak", "ash", "007"]
EXPECTED = {
    ("art", rater, STEMS.index(image), attribute): [value]
    for rater, image, *values in ANSWERS
    for attribute, value in zip(("contrast", "feature_density"), values, strict=True)
}
CELLS = [
    ["Rater", "Group", "Image", "Contrast", "Feature Density"],
    *([r, "art", i, c, d] for r, i, c, d in ANSWERS),
]


def values(parsed):
    (answers,) = parsed.studies.values()
    return {question: [a.value for a in repeats] for question, repeats in answers.items()}


def survey(heading):
    asked = [heading.format(i=i, a=a) for i in STEMS for a in ("Contrast", "Feature Density")]
    given = {r: [v for who, _, *both in ANSWERS if who == r for v in both] for r in ("r1", "r2")}
    text = io.StringIO()
    csv.writer(text).writerows(
        [
            ["Status", "ResponseId", "Q0", *(f"Q{n}" for n in range(1, 7)), "Q7_Click Count"],
            ["Response Type", "Response ID", "Years of training", *asked, "oak.png - Click Count"],
            [f'{{"ImportId":"QID{n}"}}' for n in range(10)],
            ["Survey Preview", "R_test", 1, 1, 1, 1, 1, 1, 1, 1],
            *(["IP Address", rater, 3, *answers, 2] for rater, answers in given.items()),
        ]
    )
    return text.getvalue()


SAME_AS_WIDE = {
    "wide": wide(),
    "long": table(
        "participant,group,stimulus,attribute,rating",
        "{r},art,{i},contrast,{c}\n{r},art,{i},Feature density,{d}\n{r},art,{i},rt,431",
    ),
    "european excel": table(
        "\ufeffBewertung März;;;;\n;;;;\nRater;Group;Image ;Contrast;Feature Density",
        "{r};Art-Major;stimuli\\{i}.png;{c},0; {d}",
    ).replace("\n", "\r\n"),
    "unicode text": wide().replace(",", "\t").encode("utf-16"),
    "windows code page": ("Évaluation des textures à Genève\n" + wide()).encode("cp1252"),
    "details above": "File,ratings.csv\nExported,2026-03-02\n\n" + wide(),
    "totals below": wide() + "Total,,,24,32\nMean,art,oak.png,7,8\n",
    "joined files": wide(ANSWERS[:3]) + "\ufeff" + wide(ANSWERS[3:]),
    "labelled": table("rater,image,contrast,featureDensity", "{r},{i},{c} - Some,Rather ({d})"),
    "psychopy": table(
        "image_path,trials.thisN,contrast.response,contrast.rt,trials.feature_density.response,"
        "participant,session,date,\n,,,,,r1,1,2026-03-02_10h15,",
        "stimuli/{i}.png,1,{c}.0,1.42,{d}.0,{r},1,2026-03-02_10h15,",
    ),
    "psychopy with one slider": table(
        "image,attribute,slider.response,slider.rt,participant",
        "{i},contrast,{c},2,{r}\n{i},feature_density,{d},2,{r}",
    ),
    "qualtrics": survey("{i}.png - {a}"),
    "qualtrics with the question": survey("Please rate: look closely - {i} - {a}"),
    "google forms": survey("{a} [{i}.png]"),
    "xlsx": workbook(notes=[["Read me"]], data=[["纹理感知实验"], [], *CELLS]),
}


@pytest.mark.parametrize("form", SAME_AS_WIDE)
def test_every_layout_gives_the_same_answers(parse, form):
    assert values(parse(SAME_AS_WIDE[form], group="art")) == EXPECTED


def test_a_number_shown_with_zeros_is_read_as_shown(parse):
    book = openpyxl.load_workbook(io.BytesIO(workbook(data=[CELLS[0], [1, "art", 7, 4]])))
    book.active["A2"].number_format = book.active["C2"].number_format = "000"
    book.save(file := io.BytesIO())
    parsed = parse(file.getvalue(), images=["7.png", "007.png"])
    assert values(parsed) == {("art", "001", 1, "contrast"): [4]}


def test_ids_stay_text_gaps_are_skipped_and_repeats_kept(parse):
    text = "rater,image,contrast\nNA,007,3\n001,007,4\n1,007,5\n1,007,7\n1,oak,NA\n1,ash,\n"
    by_rater = {q.rater: v for q, v in values(parse(text, group="art")).items()}
    assert by_rater == {"NA": [3], "001": [4], "1": [5, 7]}


def test_scale_and_reversal(parse):
    text = "rater,group,image,contrast,roughness\nr1,art,oak,-3,-3\nr1,art,ash,1.5,1.5\n"
    parsed = parse(text, scale="-3..3", reverse=["roughness"])
    assert list(values(parsed).values()) == [[1], [9], [7], [3]]


def test_bookkeeping_is_listed_and_never_created(parse):
    extra = ["", "trial", "rt", "Age", "block", "gloss_sd", "luminance", "comment"]
    text = table(f"{','.join(extra)},rater,image,gloss,value", "1,2,3,4,5,1,130,ok,{r},{i},{c},{d}")
    parsed = parse(text, group="art", create=True)
    assert [attribute.key for attribute in parsed.attributes] == ["gloss", "value"]
    assert parsed.ignored_columns == ["column 1", *extra[1:]]


def test_a_column_can_be_left_out(parse):
    parsed = parse(wide(), ignore=["Feature density", "group"], group="non-art")
    assert {(q.group, q.attribute) for q in values(parsed)} == {("non-art", "contrast")}


def test_short_forms_name_the_twelve(parse, real_data):
    header, row = (real_data / "ratings/ptd-means.csv").read_text().splitlines()[:2]
    parsed = parse(f"image,{header}\noak,{row}\n")
    by_key = {question.attribute: value for question, (value,) in values(parsed).items()}
    assert len(by_key) == 12
    assert (by_key["directionality"], by_key["local_direction_consistency"]) == (1.2, 1.8)


def test_a_short_form_beside_its_attribute_is_another(parse):
    parsed = parse("image,rough,roughness\noak,2,3\n", create=True)
    assert {q.attribute: v for q, v in values(parsed).items()} == {"rough": [2], "roughness": [3]}


def test_means_take_their_own_counts(parse):
    text = (
        "image,contrast_mean,contrast_sd,contrast_n,Mean regularity,N\noak,4.5,1.1,12,3.25,1.200\n"
    )
    (answers,) = parse(f"{text}Average,4.5,,,3.25,\n").studies.values()
    assert [(q.group, q.attribute, a.raw, a.votes) for q, (a,) in answers.items()] == [
        ("all", "contrast", 4.5, 12),
        ("all", "regularity", 3.25, 1200),
    ]


HEAD = "rater,group,image,contrast\n"
ZERO_BASED = wide([(r, i, c - 1, d - 1) for r, i, c, d in ANSWERS])
REFUSALS = [
    (wide().replace(",8,7", ",77,7"), {}, "file", "line 5, contrast is 77"),
    (ZERO_BASED, {}, "scale", "--scale 0-8"),
    (wide(), {"scale": "9-1"}, "scale", "is not a scale"),
    (wide(), {"reverse": ["roughness"]}, "reverse", "no ratings of 'roughness'"),
    (wide(), {"group": "non-art"}, "group", "--group says non-art"),
    (SAME_AS_WIDE["psychopy"], {}, "group", "group is missing"),
    (SAME_AS_WIDE["qualtrics"], {}, "group", "group is missing"),
    (SAME_AS_WIDE["psychopy"], {"group": "all"}, "group", "pools the groups"),
    (wide().replace("contrast", "contrsat"), {}, "create", "did you mean contrast?"),
    (wide().replace("contrast", "gloss"), {}, "create", "no attribute 'gloss'"),
    (wide().replace("art", "arts-and-crafts"), {}, "create", "no group 'arts-and-crafts'"),
    (wide().replace("feature_density", "Contrast"), {}, "file", "Several columns"),
    (wide().replace("contrast", "weight"), {"create": True}, "file", "Rename it"),
    (wide().replace("ash", "elm"), {}, "file", "line 3, 'elm.png'"),
    (HEAD + "r1,art,7,5\n", {}, "file", "did you mean stone/007.png?"),
    (HEAD + "r1,art,oak,7 or 8\n", {}, "file", "Line 2: The answer for contrast is '7 or 8'"),
    (HEAD + "r1,art,oak,#DIV/0!\n", {}, "file", "not a number"),
    (HEAD + "r1,art,oak,7,5\n", {}, "file", "Line 2 has more cells"),
    (HEAD + 'r1,art,oak,7\n"r1,art,ash,5\nr1,art,007,5\n', {}, "file", "Line 3"),
    (HEAD + "r1,art,oak,7\n,art,ash,5\n", {}, "file", "Line 3: There are answers but no rater"),
    (HEAD + "r1,art,oak,7\nr1,art,,5\n", {}, "file", "Line 3: There are answers but no image"),
    (HEAD + "r\x1b1,art,oak,7\n", {}, "file", "control characters"),
    ("image,roughness\noak,9 - Rough\n", {}, "reverse", "--reverse roughness"),
    ('image,contrast,n\noak,7,"1,000"\n', {}, "file", "number of raters"),
    ("image,attribute,r1,r2\noak,contrast,1,2\n", {"create": True}, "file", "headed 'rating'"),
    ("contrast,regularity\n1,2\n", {}, "file", "heading for the images"),
    (HEAD, {}, "file", "no rows"),
    ("", {}, "file", "empty"),
    (workbook(data=CELLS)[:900], {}, "file", "damaged"),
    (workbook(raw=CELLS, cleaned=CELLS), {}, "sheet", "'raw', 'cleaned'"),
]


@pytest.mark.parametrize(
    ("content", "options", "field", "words"), REFUSALS, ids=[case[3] for case in REFUSALS]
)
def test_refusals_name_the_cause(parse, content, options, field, words):
    with pytest.raises(BadInput) as refusal:
        parse(content, **options)
    assert words in str(refusal.value)
    assert refusal.value.field == field


def test_options_mend_their_refusals(parse):
    assert values(parse(ZERO_BASED, scale="0-8")) == EXPECTED
    assert values(parse(workbook(raw=CELLS[:2], cleaned=CELLS), sheet="cleaned")) == EXPECTED
    flipped = parse("image,roughness\noak,9 - Rough\n", reverse=["roughness"])
    assert list(values(flipped).values()) == [[1]]


@pytest.mark.parametrize("content", [wide(), workbook(data=CELLS)], ids=["csv", "xlsx"])
@pytest.mark.parametrize(
    ("limit", "allowed"),
    [("FILE_MB", 0), ("ROWS", 6), ("COLUMNS", 4), ("CELLS", 34), ("ANSWERS", 11)],
)
def test_limits(parse, monkeypatch, content, limit, allowed):
    monkeypatch.setattr(limits, f"MAX_{limit}", allowed)
    with pytest.raises(TooLarge, match=f"limit of {allowed} "):
        parse(content)


def test_a_workbook_is_measured_before_it_is_unpacked(parse, monkeypatch):
    monkeypatch.setattr(limits, "MAX_UNPACKED_MB", 1)
    with zipfile.ZipFile(file := io.BytesIO(), "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("xl/worksheets/sheet1.xml", b" " * 2_000_000)
    with pytest.raises(TooLarge, match="unpacked"):
        parse(file.getvalue())


@pytest.mark.parametrize("encoding", ["cp1252", "utf-8", "utf-16", "utf-16-le", "utf-32"])
@pytest.mark.parametrize("rows", [1, 1200])
def test_western_names_keep_their_accents(parse, encoding, rows):
    for rater in ("Inès", "Muñoz", "João", "Søren", "Jääskeläinen"):
        for image in ("oak.jpg", "crème.jpg", "blåbær.jpg"):
            content = (HEAD + f"{rater},art,{image},5\n" * rows).encode(encoding)
            assert list(values(parse(content, [image]))) == [("art", rater, 0, "contrast")]


@pytest.mark.parametrize("rater", ["Иван", "采递卞蠢", "Duba 👨‍🔬 ✅"])
@pytest.mark.parametrize("rows", [1, 6])
def test_short_text_in_utf_8_is_no_code_page(parse, rater, rows):
    text = HEAD + f"{rater},art,oak.png,5\n" * rows
    assert list(values(parse(text))) == [("art", rater, 0, "contrast")]


def test_a_file_from_chinese_excel(parse):
    content = ("纹理感知实验\n" + HEAD + "张伟,art,木纹.jpg,5\n" * 6).encode("gbk")
    assert list(values(parse(content, ["木纹.jpg"]))) == [("art", "张伟", 0, "contrast")]


@pytest.mark.parametrize(("rater", "encoding"), [("Łucja", "cp1250"), ("田中", "shift-jis")])
def test_other_encodings_can_be_named(parse, rater, encoding):
    content = f"{HEAD}{rater},art,oak,5\n".encode(encoding)
    assert list(values(parse(content, encoding=encoding))) == [("art", rater, 0, "contrast")]
    for wrong in ("utf-8", "klingon", "zip", "\udcff", "\0"):
        with pytest.raises(BadInput) as refusal:
            parse(content, encoding=wrong)
        assert refusal.value.field == "encoding"


@pytest.mark.parametrize(
    "heading",
    [
        *("Participant No.", "Subject Number", "Participant Name", "subject_code", "pp"),
        *("run_id", "ID", "Name"),
    ],
)
def test_usual_headings_name_the_raters(parse, heading):
    text = wide().replace("rater", heading).replace("r1", "1").replace("r2", "2")
    assert values(parse(text)) == {(g, r[1:], *rest): v for (g, r, *rest), v in EXPECTED.items()}


@pytest.mark.parametrize(
    "text",
    [
        "ID,image,contrast\n1,oak,4.5\n2,ash,3\n",
        "Name,contrast\noak,4.5\nash,3\n",
        "Name,image,contrast\nWood,oak,4.5\nWood,ash,3\n",
        "ID,image,attribute,mean\n1,oak,contrast,4.5\n1,oak,regularity,3\n",
        "ID,group,image,contrast\n1,art,oak,4.5\n2,non-art,oak,3\n1,art,ash,2\n",
        "ID,image,contrast,n\n1,oak,4.5,9\n2,oak,3,8\n1,ash,2,9\n",
    ],
)
def test_means_with_an_id_or_a_name_stay_means(parse, text):
    assert {question.rater for question in values(parse(text))} == {None}


@pytest.mark.parametrize("heading", ["who", "ID"])
def test_several_rows_of_an_image_need_raters_or_counts(parse, heading):
    with pytest.raises(BadInput, match=r"Lines 2 and 4.*'rater'.*'n'"):
        parse(f"{heading},image,contrast\na,oak,4\nb,ash,3\nc,oak,5\n")
