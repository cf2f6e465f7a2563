"""Whatever can be made again is, once it is damaged. It never gives a wrong answer meanwhile."""

import hashlib
import json
import random
from io import BytesIO

import numpy as np
import pytest
import sqlalchemy as sa

from tests.faults import work
from tests.support import cli_json, running_server, wait_for, write_images
from tests.vision.backbones.test_weights import CONTENT, DIGEST, ask, hub  # noqa: F401
from texsense.catalog.browse import get_texture
from texsense.catalog.files import rendition_key
from texsense.catalog.renditions import THUMBNAIL_SIDE
from texsense.classifiers.weights import keep_stream, weights_path
from texsense.features.cache import read_features, write_features
from texsense.features.tables import features
from texsense.runtime.library import Library
from texsense.vision.backbones.checks import Verdict
from texsense.vision.backbones.records import read_record, write_record
from texsense.vision.backbones.store import FormStore

on_sqlite = pytest.mark.parametrize("new_settings", ["sqlite"], indirect=True)


def flipped(content, place):
    return content[:place] + bytes([content[place] ^ 0x40]) + content[place + 1 :]


def damaged_versions(content):
    """What a power cut, a full disk and a failing disk leave."""
    half = len(content) // 2
    return [b"", bytes(len(content)), content[:half], flipped(content, half)]


def stored_vectors(library):
    with library.database.read() as connection:
        rows = connection.execute(sa.select(*features.c["descriptor", "digest", "vector"]))
        return {(descriptor, digest): vector for descriptor, digest, vector in rows}


def damage_vectors(library, texture_ids):
    """Each of these textures in another way."""
    digests = [get_texture(library, each).digest for each in texture_ids]
    stored = stored_vectors(library)
    with library.database.write() as connection:
        for (descriptor, digest), vector in stored.items():
            if digest in digests:
                own = sa.update(features).filter_by(descriptor=descriptor, digest=digest)
                worse = damaged_versions(vector)[digests.index(digest)]
                connection.execute(own.values(vector=worse))


def test_a_damaged_vector_counts_as_missing_and_a_released_one_as_sound(library):
    rng = np.random.default_rng(0)
    vectors = {name: rng.random(8, np.float32) for name in ("damaged", "released", "sound")}
    with library.database.write() as connection:
        write_features(connection, "key", vectors)
        change = sa.update(features).filter_by
        connection.execute(change(digest="damaged").values(vector=bytes(32)))
        connection.execute(change(digest="released").values(checksum=None))
        assert read_features(connection, "key", vectors).keys() == {"released", "sound"}
        write_features(connection, "key", {"damaged": vectors["damaged"], "sound": np.zeros(8)})
        np.testing.assert_equal(read_features(connection, "key", vectors), vectors)


@on_sqlite
def test_damaged_features_are_left_out_of_searches_and_then_remade(library, tmp_path):
    work.stock(library, tmp_path)
    search = ("search", "contrast=5", "-k", "16")

    def values(answer):
        return {item["id"]: item["values"] for item in answer["results"]}

    def index(client):
        work.result_of(client, work.accepted(client.post("/descriptors/lbp/index")))

    expected = values(cli_json(library, *search))
    with running_server(library) as server:
        index(server.client)
    sound = stored_vectors(library)
    damage_vectors(library, [1, 2, 3, 4])
    library.store.write("descriptors/lbp", b"\0\0\0")

    meanwhile = values(cli_json(library, *search))
    assert len(meanwhile) >= 12
    assert meanwhile == {each: expected[each] for each in meanwhile}
    with running_server(library) as server:
        client = server.client
        wait_for(lambda: values(client.get("/retrieve?contrast=5&k=16").json()) == expected, 180)
        index(client)
    assert stored_vectors(library) == sound


@on_sqlite
def test_a_damaged_thumbnail_is_remade(library, client, tmp_path):
    work.stock(library, tmp_path)
    key = rendition_key(get_texture(library, 1).digest, THUMBNAIL_SIDE)
    picture, stored = client.get("/textures/1/thumbnail").content, library.store.read(key)
    for content in damaged_versions(stored):
        library.store.write(key, content)
        assert client.get("/textures/1/thumbnail").content == picture
        assert library.store.read(key) == stored


@on_sqlite
def test_the_jobs_own_database_is_made_again(library, tmp_path):
    file = library.settings.data_dir / "library.sqlite.jobs"
    file.write_bytes(b"rot" * 999)
    for seed in range(2):
        folder = write_images(tmp_path / "images", [f"{seed}.png"], first_seed=seed)
        assert cli_json(library, "import", folder)["added"] == 1
        whole = file.read_bytes()
        file.write_bytes(whole[:8192] + bytes(len(whole) - 8192))  # it still opens


def test_no_change_to_a_record_is_believed(tmp_path):
    record, path = {"digest": "0123456789", "errors": [0.25, 7]}, tmp_path / "record.json"
    write_record(path, record)
    assert read_record(path) == record
    whole, rng = path.read_bytes(), random.Random(0)
    changed = [
        whole[:place] + bytes([whole[place] ^ 1 << rng.randrange(8)]) + whole[place + 1 :]
        for place in range(len(whole))
    ]
    without_checksum = [json.dumps(each).encode() for each in (record, "digest", [1, 2])]
    for content in changed + damaged_versions(whole):
        path.write_bytes(content)
        assert read_record(path) in (None, record)
    for content in without_checksum:  # as an earlier release wrote them
        path.write_bytes(content)
        assert read_record(path) is None


def test_no_damaged_part_of_a_converted_network_is_loaded(tmp_path):
    """What the engine does next is in the backbones' own tests."""
    store, verdict = FormStore(tmp_path, "key"), Verdict("b", [1], "h", 1, [], None)
    with store.lock():
        store.save(verdict, work.small_network())
    folder = store.intact_graph().parent
    for name in ("graph.xml", "graph.bin", "checksum.json", "verdict.json"):
        whole = (file := folder / name).read_bytes()
        for content in damaged_versions(whole):
            file.write_bytes(content)
            if name == "verdict.json":
                assert store.verdict() is None
            else:
                with pytest.raises(OSError, match="is damaged"):
                    store.intact_graph()
        file.write_bytes(whole)
    assert store.verdict() == verdict


def test_damaged_weights_from_the_hub_are_downloaded_again(hub, tmp_path):  # noqa: F811
    first = ask(tmp_path, hub.server_port)
    [blob] = tmp_path.glob(f"hub/**/blobs/{DIGEST}")
    blob.write_bytes(flipped(CONTENT, 3))
    assert "HF_HUB_OFFLINE is set" in ask(tmp_path, hub.server_port, HF_HUB_OFFLINE="1")
    assert ask(tmp_path, hub.server_port) == first
    assert blob.read_bytes() == CONTENT


@on_sqlite
def test_a_damaged_copy_of_weights_in_a_remote_store_is_fetched_again(new_settings, tmp_path):
    library = Library(new_settings(storage_url=f"memory://{tmp_path.name}"))
    weights = hashlib.shake_128().digest(1000)
    key = keep_stream(library, BytesIO(weights))
    for content in damaged_versions(weights):
        weights_path(library, key).write_bytes(content)
        assert weights_path(library, key).read_bytes() == weights
    library.store.delete(key)
    library.close()
