import numpy as np
import pytest
import sqlalchemy as sa

from tests.classifiers.tiny import swatch, write_swatches
from tests.support import InlineJob, import_path, rate
from texsense.estimates.stored import load_estimates
from texsense.features.measures import COLOUR
from texsense.features.tables import features
from texsense.workflows.estimating import refresh_request, run_estimate


@pytest.fixture
def get(client, library, tmp_path):
    """Textures 1-3 are red, 4-6 green and 7-9 blue. Art rated the first six."""
    import_path(library, write_swatches(tmp_path / "set", each=3))
    rate(library, [("art", "r", n, "contrast", n + 1) for n in range(1, 7)])
    rate(library, [("art", "r", n, "roughness", 8 - n) for n in range(1, 6)])

    def answer(url):
        response = client.get(url)
        assert response.status_code == 200, response.text
        return response.json()

    return answer


def ids(answer):
    return [item["id"] for item in answer.get("results", answer.get("items"))]


def test_words_go_on_from_starting_values(get, client):
    start = "/retrieve?start.regularity=2&start.roughness=rough"
    assert get(f"{start}&words=more regular")["query"] == {"roughness": 1, "regularity": 4}
    assert get(f"{start}&words=regular")["query"] == {"roughness": 1, "regularity": 8}
    over_example = get("/retrieve?source=rated&like=2&start.contrast=6&words=bolder")
    assert over_example["query"] == {"contrast": 8, "roughness": 6}
    for url in ("/retrieve?start.contrast=10", "/vectors?start.contrast=5"):
        assert client.get(url).json()["error"]["field"] == "start.contrast"


def test_numbers_win_over_words_and_words_over_the_example(get, client):
    rated = "/retrieve?source=rated&like=2"
    assert get(rated)["query"] == {"contrast": 3, "roughness": 6}
    assert ids(get(rated)) == [1, 3, 4, 5]
    assert get(f"{rated}&words=rougher")["query"] == {"contrast": 3, "roughness": 4}
    answer = get(f"{rated}&words=rough, smooth, bold, shiny, green&roughness=1&coarseness=5")
    assert answer["query"] == {"contrast": 8, "coarseness": 5, "roughness": 1}
    assert (answer["colours"], answer["unknown_words"]) == (["green"], ["shiny"])
    assert (answer["total"], answer["fit"]) == (0, None)

    query = {"like": 2, "words": "bolder", "source": "rated", "max": {"contrast": 5}}
    posted = client.post("/retrieve", json={"queries": [query]}).json()["answers"]
    assert posted == [get(f"{rated}&words=bolder&max.contrast=5")]


def test_an_example_does_not_shut_out_textures_over_a_rare_attribute(get, client, library):
    client.post("/attributes", json={"name": "Color", "low": "Drab", "high": "Vivid"})
    rate(library, [("art", "r", 1, "color", 9)])
    assert get("/retrieve?like=1")["total"] == 8
    assert ids(get("/retrieve?color=vivid&colour=red")) == [1]
    refusal = client.post("/attributes", json={"name": "Like", "low": "No", "high": "Yes"})
    assert "a search could not ask for it" in refusal.json()["error"]["cause"]


def test_ranges_and_colours_filter_without_changing_distances(get):
    whole = get("/retrieve?source=rated&contrast=9")["results"]
    ranged = get("/retrieve?source=rated&contrast=9&min.contrast=3&max.roughness=5")["results"]
    assert ranged == [hit for hit in whole if hit["id"] in (3, 4, 5)]
    assert ids(get("/vectors?colour=Navy&colour=red")) == [1, 2, 3, 7, 8, 9]
    assert ids(get("/vectors?source=rated&min.roughness=1&colour=green")) == [4, 5]
    assert get("/vectors?id=4")["items"][0]["colours"] == ["green"]
    assert "teal" in [colour["name"] for colour in get("/colours")["items"]]


def test_lost_colours_are_made_again(get, library):
    with library.database.write() as connection:
        connection.execute(sa.delete(features).filter_by(descriptor=COLOUR))
    assert ids(get("/vectors?colour=green")) == []
    run_estimate(library, InlineJob(), **refresh_request(library).params)
    assert ids(get("/vectors?colour=green")) == [4, 5, 6]


def test_only_estimates_have_intervals(get, monkeypatch):
    def with_margins(*args, **options):
        for batch in load_estimates(*args, **options):
            margins = np.where(np.array(batch.attributes) == "contrast", 4.5, np.nan)
            yield batch._replace(values=batch.values * 0 + 3, margins=batch.values * 0 + margins)

    monkeypatch.setattr("texsense.search.loading.load_estimates", with_margins)
    intervals = [item["intervals"] for item in get("/vectors?id=6&id=7")["items"]]
    assert intervals == [{}, {"contrast": [1, 7.5]}]


def test_it_says_when_nothing_is_close(get):
    rated = "/retrieve?source=rated"
    assert get(f"{rated}&contrast=4&roughness=4")["fit"] == {"close": True, "costliest": None}
    assert get(f"{rated}&contrast=9&roughness=7")["fit"] == {
        "close": False,
        "costliest": "contrast",
    }
    assert get(rated)["fit"] is None


def test_scales_and_the_map(get):
    scales = get("/scales?source=rated")["attributes"]
    assert scales["roughness"]["histogram"] == [0, 0, 0, 0, *[1, 0] * 5, 0, 0]
    assert [(e["id"], e["value"]) for e in scales["roughness"]["examples"]] == [
        (8 - value, value) for value in range(3, 8)
    ]
    assert scales["regularity"] == {"histogram": [0] * 16, "examples": []}
    assert sum(get("/scales?label=moss")["attributes"]["regularity"]["histogram"]) == 3

    assert ids(get("/map?source=rated")) == [1, 2, 3, 4, 5, 6]
    whole = get("/map")["items"]
    assert get("/map?label=moss")["items"] == whole[3:6]
    assert get("/map?x0=-1&x1=0.5")["items"] == [item for item in whole if item["x"] <= 0.5]
    thinned = get("/map?limit=4")
    assert thinned["total"] == 9 > 4 >= len(thinned["items"]) > 1


def test_similar_textures(get, client):
    assert sorted(ids(get("/similar?id=4&descriptor=colour&k=2"))) == [5, 6]
    assert ids(get("/similar?id=4&k=3&offset=2")) == ids(get("/similar?id=4"))[2:5]
    dropped = client.post("/similar?label=slate", files={"file": swatch("slate", 1)}).json()
    assert (dropped["total"], ids(dropped)[0], dropped["results"][0]["distance"]) == (3, 8, 0)
    assert client.post("/similar", files={"file": b"no image"}).json()["error"]["field"] == "file"
    ready = {item["name"] for item in get("/descriptors")["items"] if item["ready"]}
    assert ready == {"measures", "colour"}


def test_mistakes_name_their_field(get, client):
    for url, status, field, words in [
        ("/retrieve?like=99", 404, "like", "no texture 99"),
        ("/retrieve?like=9&source=rated", 422, "like", "no values"),
        ("/retrieve?color=red", 422, "color", "Did you mean colour"),
        ("/retrieve?colour=puce", 422, "colour", "red, orange"),
        ("/retrieve?min.contrst=2", 422, "min.contrst", "Did you mean min.contrast"),
        ("/retrieve?max.contrast=nan", 422, "max.contrast", "not on the scale"),
        ("/retrieve?min.contrast=5&max.contrast=4", 422, "min.contrast", "is above"),
        (f"/retrieve?words={'a' * 1001}", 422, "words", "1000"),
        ("/vectors?words=fine", 422, "words", "min.KEY"),
        ("/map?y0=1", 422, "y1", "empty"),
        ("/map?limit=0", 422, "limit", "5000"),
        ("/similar?id=99", 404, "id", "no texture 99"),
        ("/similar?id=1&descriptor=sift", 422, "descriptor", "measures, colour"),
        ("/similar?id=1&descriptor=dinov2", 409, "descriptor", "not indexed"),
    ]:
        response = client.get(url)
        assert (response.status_code, response.json()["error"]["field"]) == (status, field), url
        assert words in response.text


def test_an_empty_library_and_the_description(client):
    assert client.get("/retrieve?words=fine, red&min.contrast=2").json()["results"] == []
    assert client.get("/map").json()["items"] == []
    assert client.get("/scales").json()["attributes"]["contrast"]["examples"] == []
    assert client.post("/similar", files={"file": swatch("moss", 0)}).json()["total"] == 0
    assert {"word": "fine", "values": {"coarseness": 8}} in client.get("/vocabulary").json()[
        "items"
    ]
    parameters = client.get("/openapi.json").json()["paths"]["/retrieve"]["get"]["parameters"]
    assert {"words", "min.ATTRIBUTE"} < {each["name"] for each in parameters}
    assert all(each["description"] for each in parameters)
