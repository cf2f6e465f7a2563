"""Each feature as a command and as a request, in an order in which each finds what it needs."""

from dataclasses import dataclass, field
from typing import Any


@dataclass
class Feature:
    name: str
    command: str | None
    request: str | None = None
    json: Any = None
    file: str | None = None
    # Requests that the command doesn't need, and that aren't timed.
    before: list[Feature] = field(default_factory=list)
    # Fields of the answer that later requests name in braces.
    keep: tuple[str, ...] = ()


LABELLED = Feature("", None, "POST /textures?collection=labelled", file="labelled.zip")
METHODS = ["glcm", "lbp", "hog"]


def features(size) -> list[Feature]:
    queries = [{"values": {"contrast": 1 + n % 9, "roughness": 1 + n % 7}} for n in range(100)]
    kept = list(range(1, size.shortlisted + 1))
    visitor = {"consent": True, "visitor": "0" * 32, "group": "art"}
    return [
        Feature("help", "--help", "GET /openapi.json"),
        Feature(
            "import", "import textures", "POST /textures?collection=textures", file="textures.zip"
        ),
        Feature(
            "import again",
            "import textures",
            "POST /textures?collection=textures",
            file="textures.zip",
        ),
        Feature("rescan", "rescan textures"),
        Feature("list textures", "textures list", "GET /textures"),
        Feature("list collections", "collections list", "GET /collections"),
        Feature(
            "search",
            "search contrast=8 roughness=rough",
            "GET /retrieve?contrast=8&roughness=rough",
        ),
        Feature(
            "search in words",
            "search 'fine, very regular'",
            "GET /retrieve?words=fine,+very+regular",
        ),
        Feature(
            "search by colour",
            "search contrast=8 --colour brown",
            "GET /retrieve?contrast=8&colour=brown",
        ),
        Feature("100 searches", None, "POST /retrieve", {"queries": queries}),
        Feature("vectors", None, "GET /vectors?limit=10000"),
        Feature("scales", "scales", "GET /scales"),
        Feature("map", "map --out map.png", "GET /map"),
        Feature("similar to a file", "similar photo.jpg", "POST /similar", file="photo.jpg"),
        Feature(
            "estimate a file", "estimates image photo.jpg", "POST /estimates", file="photo.jpg"
        ),
        Feature("thumbnail", None, "GET /textures/1/thumbnail"),
        Feature(
            "shortlist",
            f"shortlists add brief {' '.join(map(str, kept))}",
            "POST /shortlists",
            {"name": "brief", "textures": kept},
        ),
        Feature("download a shortlist", "shortlists download brief", "GET /shortlists/1/download"),
        Feature(
            "relabel", "textures relabel 1 --label other", "PATCH /textures/1", {"label": "other"}
        ),
        Feature(
            "import ratings",
            "ratings import ratings.csv --study panel",
            "POST /ratings?study=panel",
            file="ratings.csv",
        ),
        Feature("refit estimates", "estimates refit", "POST /estimates/refit"),
        Feature(
            "search a group", "search contrast=8 --group art", "GET /retrieve?contrast=8&group=art"
        ),
        Feature("trust", "estimates trust", "GET /estimates/trust"),
        Feature("what to rate next", "estimates suggest", "GET /suggestions"),
        Feature(
            "correct a value",
            "estimates correct 1 contrast=9 --person me",
            "PUT /textures/1/corrections",
            {"person": "me", "values": {"contrast": 9}},
        ),
        Feature("export ratings", "ratings export out.csv", "GET /ratings/export"),
        Feature(
            "export ratings to Excel", "ratings export out.xlsx", "GET /ratings/export?format=xlsx"
        ),
        Feature(
            "agreement", "ratings agreement --group art", "GET /statistics/agreement?group=art"
        ),
        Feature(
            "group differences",
            "ratings differences art non-art",
            "GET /statistics/differences?between=art&between=non-art",
        ),
        Feature("correlations", "ratings correlations", "GET /statistics/correlations"),
        Feature("screen raters", "ratings raters panel", "GET /statistics/raters?study=panel"),
        Feature(
            "exclude a rater",
            "ratings exclude panel art-0",
            "PUT /ratings/exclusions",
            {"study": "panel", "rater": "art-0", "excluded": True},
        ),
        Feature(
            "snapshot",
            "studies snapshot panel first",
            "POST /snapshots",
            {"study": "panel", "name": "first"},
        ),
        Feature(
            "export a study", "studies export panel study.zip", "GET /statistics/export?study=panel"
        ),
        Feature(
            "report a study",
            "studies report panel study.html",
            "GET /statistics/report?study=panel",
        ),
        Feature(
            "design a study",
            f"studies create pilot stimuli={size.stimuli}",
            "POST /studies",
            {"name": "pilot", "design": {"stimuli": size.stimuli}},
            keep=("id", "open_link"),
        ),
        Feature("dry run", "studies dry-run pilot", "POST /studies/{id}/dry-run", {}),
        Feature(
            "dashboard",
            "studies status pilot --simulated",
            "GET /studies/{id}/dashboard?simulated=true",
        ),
        Feature("open a study", "studies open pilot", "POST /studies/{id}/open"),
        Feature("start a session", None, "POST {open_link}/start", visitor, keep=("key",)),
        Feature(
            "answer a trial",
            None,
            "POST /participate/{key}/answers",
            {"actions": [{"id": "1" * 32, "trial": 0, "value": 5}]},
        ),
        Feature(
            "PAP@K",
            f"evaluate --group art --method {','.join(METHODS)}",
            "POST /evaluations",
            {"group": "art", "methods": METHODS},
        ),
        Feature(
            "PAP@K report", "evaluations export 1 pap.html", "GET /evaluations/1/export?format=html"
        ),
        Feature(
            "train",
            "train labelled --name m --recipe fast",
            "POST /models",
            {"name": "m", "collection": "labelled", "recipe": "fast"},
            before=[LABELLED],
        ),
        Feature(
            "cross-validate",
            "benchmark labelled --recipe fast",
            "POST /benchmarks",
            {"collection": "labelled", "recipes": ["fast"]},
        ),
        Feature(
            "classify a file",
            "classify photo.jpg --model m",
            "POST /classify?model=m",
            file="photo.jpg",
        ),
        Feature("classify a known folder", "classify labelled --model m"),
        Feature(
            "import without labels",
            "import labelled --collection unlabelled --label-depth 0",
            "POST /textures?collection=unlabelled&label_depth=0",
            file="labelled.zip",
        ),
        Feature(
            "predict known images",
            "predictions fill unlabelled --model m",
            "POST /predictions",
            {"collection": "unlabelled", "model": "m"},
        ),
        Feature("heat map", None, "POST /classify/heatmap?model=m", file="photo.jpg"),
        Feature("export a model", "models export m m.zip", "GET /models/m/export"),
        Feature("back up", "backup backup.tar"),
        Feature("restore", "restore backup.tar --replace"),
        Feature("metrics", None, "GET /metrics"),
        Feature(
            "delete a collection",
            "collections delete textures --yes",
            "DELETE /collections?collection=textures&confirm=true",
        ),
    ]
