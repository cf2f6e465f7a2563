"""Small studies, and participants who call the API as the page does."""

import uuid

from tests.support import import_path, write_images

SMALL = {"stimuli": 12, "set_size": 4, "sets_per_participant": 2, "size": 32, "seed": 1}
SMALL |= {"attributes": ["contrast", "roughness"], "target_ratings": 2}


def stock(library, folder, count=20, **options):
    names = [f"secret-name-{number:02}.png" for number in range(count)]
    import_path(library, write_images(folder / "textures", names), **options)


def new_study(client, name="pilot", *, opened=True, **design):
    made = client.post("/studies", json={"name": name, "design": SMALL | design})
    assert made.status_code == 201, made.text
    return client.post(f"/studies/{made.json()['id']}/open").json() if opened else made.json()


def start(client, link, **fields):
    body = {"consent": True, "group": "art", "visitor": uuid.uuid4().hex} | fields
    return client.post(f"{link}/start", json=body)


def answer(trial, value=5, **more):
    return {"id": uuid.uuid4().hex, "trial": trial, "value": value, "response_ms": 1500} | more


class Person:
    def __init__(self, client, link, **fields):
        self.client = client
        self.session = start(client, link, **fields).raise_for_status().json()
        self.link = f"/participate/{self.session['key']}"
        self.rater = self.session["rater"]
        self.trials = self.session["trials"]

    def send(self, *actions):
        sent = self.client.post(f"{self.link}/answers", json={"actions": actions})
        return sent.raise_for_status().json()

    def finish(self, value_for=lambda trial: 5):
        return self.send(*(answer(n, value_for(trial)) for n, trial in enumerate(self.trials)))


def token_of(url):
    return url.rpartition("/")[2]


def searched(client, **parameters):
    """Rated values and their numbers of raters, by texture id and attribute."""
    items = client.get("/vectors", params={"source": "rated"} | parameters).json()["items"]
    return {
        (item["id"], key): (value, item["raters"][key])
        for item in items
        for key, value in item["values"].items()
        if value is not None
    }
