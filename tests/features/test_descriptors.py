import pytest

from tests.classifiers.tiny import RECIPE, MeanColour, swatch, write_swatches, write_weights
from tests.support import InlineJob, import_path
from texsense.classifiers.recipes import bundled_recipe
from texsense.errors import Conflict
from texsense.features.descriptors import IndexedDescriptor, descriptors, get_descriptor
from texsense.features.networks import DINOV2
from texsense.runtime.library import Library
from texsense.runtime.settings import Settings
from texsense.search.query import Query
from texsense.search.searcher import Searcher
from texsense.search.similar import SimilarFinder
from texsense.workflows.indexing import describe_file, index_request, needs_indexing, run_index


def test_networks_share_their_features_with_classifiers():
    for name in "beitv2", "convnext", "vit":
        assert (get_descriptor(name).part,) == bundled_recipe(name).descriptors
    assert get_descriptor("dinov2").part.spec(None) == DINOV2


@pytest.mark.parametrize("part", [*RECIPE.descriptors, MeanColour()], ids=["network", "pixels"])
def test_a_part_is_searchable_once_it_is_indexed(tmp_path, monkeypatch, part):
    tiny = IndexedDescriptor("tiny", "", part, write_weights(tmp_path / "tiny.safetensors"))
    monkeypatch.setitem(descriptors(), "tiny", tiny)
    library = Library(Settings(data_dir=tmp_path / "library"))
    import_path(library, write_swatches(tmp_path / "swatches", each=3))
    finder = SimilarFinder(library, Searcher(library))
    with pytest.raises(Conflict, match="not indexed for tiny"):
        describe_file(library, "tiny", swatch("moss", 9))

    assert needs_indexing(library, "tiny")
    assert run_index(library, InlineJob(), **index_request("tiny").params)["indexed"] == 9
    assert not needs_indexing(library, "tiny")
    answer, _ = finder.find(tiny, describe_file(library, "tiny", swatch("moss", 9)), Query(k=3))
    assert [hit.texture.label for hit in answer.hits] == ["moss"] * 3

    import_path(library, write_swatches(tmp_path / "swatches", ["moss"], each=4))
    assert finder.find(tiny, 1, Query()).unindexed == 1
    with pytest.raises(Conflict, match="Texture 10 is not indexed"):
        finder.find(tiny, 10, Query())


def test_a_dropped_image_starts_no_download_for_a_descriptor_never_indexed(tmp_path, monkeypatch):
    library, dinov2 = Library(Settings(data_dir=tmp_path)), get_descriptor("dinov2")
    monkeypatch.setattr("huggingface_hub.try_to_load_from_cache", lambda *_: None)
    monkeypatch.setattr(
        "huggingface_hub.get_hf_file_metadata", lambda *_, **__: pytest.fail("asked")
    )
    with pytest.raises(Conflict, match="not indexed"):
        dinov2.of_file(library, swatch("moss", 0))
