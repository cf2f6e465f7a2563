from concurrent.futures import ThreadPoolExecutor
from types import SimpleNamespace

import pytest

from texsense.features.pool import BackbonePool
from texsense.runtime.settings import Settings
from texsense.vision.backbones.spec import BackboneSpec


def backbone(name, megabytes):
    return SimpleNamespace(spec=BackboneSpec(name, (1,)), memory_bytes=megabytes * 2**20)


@pytest.fixture
def pool(tmp_path):
    return BackbonePool(Settings(data_dir=tmp_path, model_memory_mb=100))


def use(pool, extractor):
    with pool.lease(extractor) as batcher:
        return batcher.extractor


def resident(pool, *extractors):
    return [each.spec.name for each in extractors if pool.extractor(each.spec) is each]


def test_a_job_and_a_request_share_one_backbone(pool):
    first = backbone("a", 60)
    with pool.lease(first, for_job=True):
        assert use(pool, backbone("a", 60)) is first


def test_the_least_recently_used_backbone_makes_room(pool):
    a, b, c, huge = backbone("a", 40), backbone("b", 40), backbone("c", 40), backbone("huge", 500)
    for each in a, b, a, c:
        use(pool, each)
    assert resident(pool, a, b, c) == ["a", "c"]
    use(pool, huge)
    assert resident(pool, a, b, c, huge) == ["huge"]


def test_a_request_waits_for_another_to_make_room_but_not_for_a_job(pool):
    a, b = backbone("a", 60), backbone("b", 60)
    with ThreadPoolExecutor(1) as other:
        with pool.lease(a):
            waiting = other.submit(use, pool, b)
            with pytest.raises(TimeoutError):
                waiting.result(0.1)
        assert waiting.result(10) is b
        assert resident(pool, a, b) == ["b"]
        with pool.lease(b, for_job=True):
            assert other.submit(use, pool, a).result(10) is a
            assert resident(pool, a, b) == ["a", "b"]
