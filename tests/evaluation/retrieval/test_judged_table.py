import numpy as np
import pytest

from tests.evaluation.retrieval.panel import as_csv
from texsense.errors import BadInput
from texsense.evaluation.retrieval.judged_table import score_table

# From the retrieval paper: hits of five that met each attribute's query (Table 3), and PAP@5.
PAPER = {
    "art": ("454554454455", 90),
    "non-art": ("454544444454", 85),
    "glcm": ("152324542322", 58.3),
    "lbp": ("150232232134", 46.7),
    "resnet50": ("443534432444", 73.3),
    "hog": ("142334523102", 50),
    "vgg16": ("123414534353", 63.3),
}
HEADER = "method,attribute,rank,judge,meets\n"


def test_the_papers_table_3_gives_its_table_2(sqlite_library):
    random = np.random.default_rng(0)
    rows = [
        {"Method": method, "Attribute": f"a{attribute}", "Rank": rank + 1, "Judge": judge}
        | {"Meets": "Yes" if (place < int(count)) != (judge == rank % 3) else "no"}
        for method, (counts, _) in PAPER.items()
        for attribute, count in enumerate(counts)
        for rank, place in enumerate(random.permutation(5))
        for judge in range(3)  # one of whom is always outvoted
    ]
    found = score_table(sqlite_library, b"Judged hits\n\n" + as_csv(rows, ";"), [3, 5])
    by_name = {method.name: method for method in found.methods.values()}
    for name, (counts, expected) in PAPER.items():
        assert 100 * by_name[name].pap[5] == pytest.approx(expected, abs=0.05)
        assert [a.pap[5] for a in by_name[name].attributes.values()] == [int(c) / 5 for c in counts]


def test_unjudged_and_tied_hits_count_neither_way(sqlite_library):
    lines = [
        "m,a,1,x,1",
        "m,a,2,x,1",
        "m,a,2,y,0",
        "m,a,3,x,",
        "m,a,4,x,0",
        "\uff2d,b,1,x,1",
        "n,b,1,x,",
    ]
    found = score_table(sqlite_library, (HEADER + "\n".join(lines)).encode(), [3, 5])
    assert found.methods["m"].pap == {3: 1, 5: pytest.approx(2 / 3)}
    assert found.methods["m"].missing == {3: 4, 5: 7}
    assert found.methods["n"].pap == {3: None, 5: None}
    assert (found.judging.decided, found.judging.tied) == (3, 1)


@pytest.mark.parametrize(
    ("table", "cause"),
    [
        ("method,attribute,judge,meets\nm,a,x,1", "no column headed rank"),
        (HEADER + "m,a,0,x,1", "line 2, the rank is '0'"),
        (HEADER + "m,a,1,x,maybe", "line 2, 'maybe' is no answer"),
        (HEADER + "m,a,1,x,1\nm,a,1,X,0", "line 3, the judge 'x' answers for a hit again"),
        (HEADER + "m,a,1,,1\nm,a,1,,1", "answers for a hit again"),
        (HEADER + ",a,1,x,1", "line 2, the method"),
        (HEADER + "m,a,1,x,", "no answer"),
    ],
)
def test_a_bad_table_is_refused_with_its_cause(sqlite_library, table, cause):
    with pytest.raises(BadInput, match=cause):
        score_table(sqlite_library, table.encode(), [5])
