"""One call of every route, in an order in which each has something to show."""

from io import BytesIO

import numpy as np
from PIL import Image

from texsense.vision.procedural import generate

FAMILIES = ("bricks", "weave", "wood")
NAMES = [f"{family}/{family}-{seed}.jpg" for family in FAMILIES for seed in range(1, 9)]
ATTRIBUTES = ["contrast", "roughness"]
GROUP = "art-simulated"
VISITOR = {"prolific_pid": "000000000000000000000001"}


def picture(family, seed):
    Image.fromarray(generate(family, seed, size=192)).save(file := BytesIO(), "JPEG", quality=90)
    return f"{family}-{seed}.jpg", file.getvalue()


def write_textures(folder):
    for name in NAMES:
        family, seed = name.split("/")[0], int(name[-5])
        (folder / family).mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(picture(family, seed)[1])
    return folder


def take_tour(call):
    """The library holds the collection `surfaces`, of NAMES."""
    for part in catalog, shortlists, ratings, search, studies, statistics, evaluations:
        part(call)
    classifiers(call)
    operating(call)
    for route, operation in call.routes.items():
        needs = any(each.get("required") for each in operation.get("parameters", ()))
        if route.startswith("GET") and route not in call.calls and not needs:
            call(route)
    clearing_up(call)


def catalog(call):
    staged = call("POST /uploads", file=[picture("wood", 20), picture("weave", 20)])
    call.job("POST /textures", file=[picture("bricks", 20)], collection="scans", **staged)
    call.job("POST /collections/rescan", collection="surfaces")
    call("GET /textures", collection="surfaces", label="wood", limit=2)
    for part in "", "/thumbnail", "/image", "/download":
        call(f"GET /textures/{{id}}{part}", id=1)


def shortlists(call):
    call("GET /textures/download", id=[1, 9])
    lobby = {"id": call("POST /shortlists", {"name": "Lobby", "textures": [1]})["id"]}
    call("POST /shortlists/{id}/textures", {"textures": [9]}, **lobby)
    call("PATCH /shortlists/{id}", {"name": "Hall", "order": [9]}, **lobby)
    call("GET /shortlists")
    call("GET /shortlists/{id}", **lobby)
    call("GET /shortlists/{id}/download", **lobby)
    call("DELETE /shortlists/{id}/textures/{texture}", texture=1, **lobby)
    call("DELETE /shortlists/{id}", **lobby)


def ratings(call):
    random = np.random.default_rng(0)
    items = call.client.get("/vectors?collection=surfaces").json()["items"]
    rows = [f"group,rater,image,{','.join(ATTRIBUTES)}"]
    for number in range(8):
        group = ("Art (simulated)", "Non-art (simulated)")[number % 2]
        for item in items[:-3]:
            values = random.normal([item["values"][key] for key in ATTRIBUTES]).round().clip(1, 9)
            rows.append(f"{group},r{number + 1},{item['name']},{values[0]:g},{values[1]:g}")
    table = ("simulated-ratings.csv", "\n".join(rows).encode())
    call("POST /ratings", file=table, study="pilot", create=True)
    call.job("POST /estimates/refit", group=GROUP)
    call("GET /ratings/export", group=GROUP)


def search(call):
    call("GET /retrieve", contrast=8, roughness="rough", k=2)
    queries = [{"values": {"contrast": 8}, "k": 1}, {"words": "fine, very regular", "k": 1}]
    call("POST /retrieve", {"queries": queries})
    call("GET /vectors", group=GROUP, source="rated", limit=2)
    call("GET /scales", group=GROUP, source="rated")
    call("GET /map", limit=2)
    call.job("POST /descriptors/{name}/index", name="lbp")
    call("GET /similar", id=1, k=2)
    call("POST /similar", file=picture("wood", 30), k=2)
    call("POST /estimates", file=picture("wood", 30))
    call("GET /estimates/trust", group=GROUP)
    call("GET /suggestions", group=GROUP, count=2)


def studies(call):
    design = {"collection": "surfaces", "stimuli": 12, "set_size": 6, "sets_per_participant": 1}
    design |= {"attributes": ATTRIBUTES, "size": 128, "seed": 1}
    study = {"id": call("POST /studies", {"name": "Surfaces", "design": design})["id"]}
    call("PATCH /studies/{id}", {"target_ratings": 3, "texts": {"title": "Surfaces"}}, **study)
    call("GET /studies/{id}/candidates", attribute="contrast", **study)
    call("POST /studies/{id}/dry-run", {"careless": 1}, **study)
    call("GET /studies/{id}/dashboard", simulated=True, **study)
    call("DELETE /studies/{id}/dry-run", **study)
    link = call("POST /studies/{id}/open", **study)["open_link"]
    call("POST /studies/{id}/links", {"count": 2, "group": "art"}, **study)
    shared = call.hide(link.rpartition("/")[2], "OPEN-KEY")
    call("GET /participate/{key}/session", key=shared)
    start = {"consent": True, "group": "art"} | VISITOR
    session = call("POST /participate/{key}/start", start, key=shared)
    own = call.hide(session["key"], "OWN-KEY")
    call("POST /participate/{key}/resume", VISITOR, key=shared)
    token = session["trials"][0]["image"].rpartition("/")[2]
    call("GET /participate/{key}/images/{token}", key=own, token=token)
    answer = {"id": "f3a9c1d07b2e", "trial": 0, "value": 7, "response_ms": 1840}
    call("POST /participate/{key}/answers", {"actions": [answer]}, key=own)
    call("POST /studies/{id}/lookup", {"prolific_pids": [*VISITOR.values()]}, **study)
    for part in "", "/links":
        call(f"GET /studies/{{id}}{part}", **study)
    call("GET /studies")
    person = "/studies/{id}/participants/{rater}"
    call(f"PUT {person}/exclusion", {"reason": "Too fast"}, rater=session["rater"], **study)
    call(f"DELETE {person}/exclusion", rater=session["rater"], **study)
    call(f"DELETE {person}", rater=session["rater"], confirm=True, **study)
    call("POST /studies/{id}/close", **study)
    call("DELETE /studies/{id}", confirm=True, **study)


def statistics(call):
    call("PUT /ratings/exclusions", {"study": "pilot", "rater": "r8", "reason": "Too fast"})
    for part in "agreement", "differences", "correlations", "raters", "export", "report":
        call(f"GET /statistics/{part}", study="pilot")
    call("GET /statistics/figures/{kind}", kind="agreement", study="pilot")
    call("POST /snapshots", {"study": "pilot", "name": "submitted"})
    call("GET /snapshots", study="pilot")
    call("DELETE /snapshots/{name}", name="submitted")


def evaluations(call):
    options = {"group": GROUP, "methods": ["lbp"], "k": [3]}
    held_out = call.job("POST /evaluations", options)["id"]
    call("GET /evaluations/{id}/queries", id=held_out, limit=1)
    for part in "", "/chart", "/export":
        call(f"GET /evaluations/{{id}}{part}", id=held_out)
    judged = call.job("POST /evaluations", options | {"judged_by": "people"})["id"]
    head, *rows = call("GET /evaluations/{id}/sheet", id=judged).splitlines()
    sheet = b"\n".join([head, *(row + (b"yes", b"no")[n % 2] for n, row in enumerate(rows))])
    file = ("simulated-judgements.csv", sheet)
    call("POST /evaluations/{id}/judgements", file=file, id=judged, judge="simulated")
    hits = "method,attribute,rank,meets\nours,contrast,1,yes\nours,contrast,2,no"
    call("POST /evaluations/tables", file=("simulated-hits.csv", hits.encode()), k=[2])
    call("GET /evaluations")
    call("DELETE /evaluations/{id}", id=held_out)


def classifiers(call):
    model = {"name": "surfaces"}
    call("GET /recipes/{name}", name="glcm")
    call.job("POST /models", model | {"collection": "surfaces", "recipe": "glcm"})
    call("POST /classify", file=[picture("wood", 30)], model="surfaces")
    call("POST /classify/heatmap", file=[picture("wood", 30)], model="surfaces")
    call("GET /models")
    exported = call("GET /models/{name}/export", **model)
    call("POST /models/import", file=("surfaces-1.texsense", exported))
    call("PUT /models/{name}/served", {"version": 2}, **model)
    call("GET /models/{name}/versions", **model)
    call("DELETE /models/{name}", version=1, **model)
    call.job("POST /predictions", {"collection": "scans", "model": "surfaces"})
    call("POST /predictions/accept", {"collection": "scans", "label": "wood"})
    call("POST /predictions/clear", {"collection": "scans"})
    order = {"collection": "surfaces", "recipes": ["glcm"], "folds": 2}
    benchmark = call.job("POST /benchmarks", order)["id"]
    call("GET /benchmarks")
    for route in "GET /benchmarks/{id}", "GET /benchmarks/{id}/report", "DELETE /benchmarks/{id}":
        call(route, id=benchmark)


def operating(call):
    call("GET /jobs/{id}", id=call.calls["POST /textures"]["answer"]["id"])
    call("GET /jobs")
    order = {"collection": "surfaces", "recipes": ["glcm"], "folds": 2, "repeats": 100}
    call("POST /jobs/{id}/cancel", id=call("POST /benchmarks", order)["id"])
    token = call.hide(call("POST /tokens", {"name": "shop"})["token"], "TOKEN")
    call("POST /session", {"token": token})
    call("GET /signin", token=token)
    call("DELETE /session")
    call("GET /tokens")
    call("DELETE /tokens/{name}", name="shop")


def clearing_up(call):
    call("POST /attributes", {"name": "Gloss", "low": "matte", "high": "glossy"})
    call("POST /groups", {"name": "Architects"})
    call("PUT /textures/{id}/corrections", {"values": {"contrast": 6}}, id=1)
    call("PATCH /textures/{id}", {"label": "masonry"}, id=1)
    call("DELETE /ratings/raters", study="pilot", rater="r8", confirm=True)
    call("DELETE /ratings/imports/{id}", id=call("GET /ratings/imports")["items"][0]["id"])
    call("DELETE /textures/{id}", id=2, confirm=True)
    call("DELETE /collections", collection="scans", confirm=True)
