import shutil
import zipfile
from io import BytesIO

import pytest
from PIL import Image

from tests.support import InlineJob, image_bytes, import_path, rate, write_images
from texsense.catalog import browse, renditions, scan
from texsense.catalog.download import open_download
from texsense.catalog.files import list_files, read_main_file
from texsense.errors import Conflict, NotFound
from texsense.runtime.jobs.records import create_job, get_job
from texsense.workflows.deleting import delete_collection, delete_textures
from texsense.workflows.importing import path_request, run_rescan


@pytest.fixture
def folder(tmp_path):
    return write_images(tmp_path / "mine", ["wood/oak.png", "wood/old/elm.jpg", "loose.png"])


def catalog(library, **filters):
    return {texture.name: texture for texture in browse.list_textures(library, **filters)[1]}


def counts(summary):
    return {key: value for key, value in summary.items() if isinstance(value, int) and value}


def rescan(library):
    return run_rescan(library, InlineJob(), collection="mine")


def stored(library, kind="originals"):
    return [
        path for path in (library.settings.data_dir / "files" / kind).rglob("*") if path.is_file()
    ]


def downloaded(library, texture, **options):
    with open_download(library, texture.id, **options).content as content:
        return content.read()


def test_names_labels_and_untouched_originals(library, folder):
    assert counts(import_path(library, folder)) == {"added": 3}
    found = catalog(library, collection="mine")
    labels = {name: texture.label for name, texture in found.items()}
    assert labels == {"wood/oak.png": "wood", "wood/old/elm.jpg": "wood", "loose.png": None}
    for name, texture in found.items():
        assert downloaded(library, texture) == (folder / name).read_bytes()


def test_a_second_import_reads_only_what_is_new(library, folder, monkeypatch):
    import_path(library, folder)
    write_images(folder, ["new.png"], first_seed=9)
    read, original = [], scan.Entry.read_image
    monkeypatch.setattr(scan.Entry, "read_image", lambda e: read.append(e.path) or original(e))
    assert counts(import_path(library, folder)) == {"added": 1, "unchanged": 3}
    assert read == ["new.png"]


def test_bad_files_are_named_and_the_rest_goes_on(library, folder):
    (folder / "cut.jpg").write_bytes(image_bytes(5, size=(300, 300), format="JPEG")[:1500])
    (folder / "notes.txt").write_text("hello")
    (folder / "empty.png").touch()
    (folder / "no-extension").write_bytes(image_bytes(6, format="WEBP"))
    summary = import_path(library, folder)
    reasons = {each["file"]: each["reason"] for each in summary["skipped"]}
    assert summary["added"] == 4
    assert list(reasons) == ["cut.jpg", "empty.png", "notes.txt"]
    assert "truncated" in reasons["cut.jpg"]


def test_twins_share_a_blob_that_outlives_all_but_the_last(library, folder):
    shutil.copy(folder / "loose.png", folder / "twin.png")
    import_path(library, folder)
    import_path(library, folder, collection="other")
    assert len(stored(library)) == 3
    assert delete_collection(library, "mine") == 4
    assert downloaded(library, catalog(library)["twin.png"]) == (folder / "twin.png").read_bytes()
    delete_collection(library, "other")
    assert stored(library) == stored(library, "renditions") == []


def test_linked_originals_are_neither_copied_nor_deleted(library, folder):
    import_path(library, folder, link=True)
    write_images(folder, ["later.png"], first_seed=9)
    import_path(library, folder)  # the folder remembers that it is linked
    assert stored(library) == []
    assert downloaded(library, catalog(library)["later.png"]) == image_bytes(9)
    delete_collection(library, "mine")
    assert len([path for path in folder.rglob("*") if path.is_file()]) == 4


def test_copying_a_linked_folder_frees_the_library_from_it(library, folder):
    import_path(library, folder, link=True)
    import_path(library, folder, link=False)
    shutil.rmtree(folder)
    assert downloaded(library, catalog(library)["wood/oak.png"]) == image_bytes(0)


def test_a_rescan_follows_moves_and_keeps_ids_and_chosen_labels(library, folder):
    import_path(library, folder, link=True)
    before = catalog(library)
    browse.relabel(library, [before["loose.png"].id], "favourite")
    (folder / "stone").mkdir()
    shutil.copy(folder / "wood/oak.png", folder / "stone/z-copy.png")
    (folder / "wood/oak.png").rename(folder / "stone/granite.png")
    (folder / "loose.png").rename(folder / "stone/loose.png")
    assert counts(rescan(library)) == {"moved": 2, "added": 1, "unchanged": 1}
    after = catalog(library)
    assert after["stone/granite.png"].id == before["wood/oak.png"].id
    assert after["stone/granite.png"].label == "stone"
    assert after["stone/loose.png"].label == "favourite"
    assert downloaded(library, after["stone/granite.png"]) == image_bytes(0)


def test_a_missing_drive_deletes_nothing_and_a_new_place_is_taken_up(library, folder):
    import_path(library, folder, link=True)
    before = catalog(library)
    elsewhere = folder.rename(folder.with_name("elsewhere"))
    summary = rescan(library)
    assert counts(summary) == {"missing": 3}
    assert "out of reach" in summary["skipped"][0]["reason"]
    assert catalog(library) == before
    assert Image.open(BytesIO(renditions.thumbnail(library, before["loose.png"]))).size == (64, 48)
    with pytest.raises(NotFound, match="Connect its drive"):
        downloaded(library, before["loose.png"])
    import_path(library, elsewhere, collection="mine", link=True)
    assert catalog(library) == before
    assert downloaded(library, before["wood/oak.png"]) == image_bytes(0)
    assert rescan(library)["skipped"] == []


def test_an_edited_file_updates_its_texture_and_the_earlier_copy_is_kept(library, folder):
    import_path(library, folder)
    before = catalog(library)["wood/oak.png"]
    (folder / "wood/oak.png").write_bytes(image_bytes(77))
    assert counts(rescan(library)) == {"updated": 1, "unchanged": 2}
    assert downloaded(library, before) == image_bytes(77)
    both = zipfile.ZipFile(BytesIO(downloaded(library, before, earlier=True)))
    assert [both.read(name) for name in both.namelist()] == [image_bytes(77), image_bytes(0)]


def test_ratings_never_pass_to_another_picture(library, folder):
    import_path(library, folder)
    rated = catalog(library)["wood/oak.png"]
    rate(library, [("art", "r1", rated.id, "contrast", 5)])
    (folder / "wood/oak.png").write_bytes(image_bytes(77))
    assert counts(import_path(library, folder)) == {"added": 1, "unchanged": 2}
    assert counts(import_path(library, folder)) == {"unchanged": 3}
    assert read_main_file(library, rated.id) == image_bytes(0)
    assert read_main_file(library, catalog(library)["wood/oak (2).png"].id) == image_bytes(77)


def test_another_folder_with_the_same_names_replaces_nothing(library, folder, tmp_path):
    import_path(library, folder)
    other = write_images(tmp_path / "b" / "mine", ["loose.png"], first_seed=50)
    assert counts(import_path(library, other)) == {"added": 1}
    assert counts(rescan(library)) == {"unchanged": 4}
    assert read_main_file(library, catalog(library)["loose.png"].id) == image_bytes(2)


def test_deleting_a_rated_texture_needs_consent_and_a_rescan_leaves_it_out(library, folder):
    import_path(library, folder)
    oak = catalog(library)["wood/oak.png"]
    rate(library, [("art", "r1", oak.id, "contrast", 5)])
    with pytest.raises(Conflict, match=r"wood/oak\.png has ratings"):
        delete_textures(library, [oak.id])
    with pytest.raises(Conflict):
        delete_collection(library, "mine")
    assert delete_textures(library, [oak.id], confirm=True) == 1
    assert [each["file"] for each in rescan(library)["skipped"]] == ["wood/oak.png"]
    assert import_path(library, folder)["added"] == 1
    assert catalog(library)["wood/oak.png"].id != oak.id


def test_maps_that_arrive_later_attach_to_the_same_texture(library, tmp_path):
    folder = write_images(tmp_path / "mine", ["w/Wood_1K_Color.jpg"])
    import_path(library, folder)
    (alone,) = catalog(library).values()
    write_images(folder, ["w/Wood_1K_NormalGL.jpg", "w/Wood_1K_Roughness.jpg"], first_seed=3)
    assert counts(rescan(library)) == {"updated": 1}
    assert catalog(library)["w/Wood"].id == alone.id
    assert [file.role for file in list_files(library, alone.id)] == ["main", "normal", "roughness"]
    packed = zipfile.ZipFile(BytesIO(downloaded(library, alone)))
    assert {name: packed.read(name) for name in packed.namelist()} == {
        path.name: path.read_bytes() for path in (folder / "w").iterdir()
    }


def test_another_depth_relabels(library, folder):
    import_path(library, folder)
    assert counts(import_path(library, folder, label_depth=2)) == {"updated": 1, "unchanged": 2}
    assert catalog(library)["wood/old/elm.jpg"].label == "old"


def test_lost_files_in_the_store_come_back(library, folder):
    import_path(library, folder)
    shutil.rmtree(library.settings.data_dir / "files")
    import_path(library, folder)
    oak = catalog(library)["wood/oak.png"]
    assert downloaded(library, oak) == image_bytes(0)
    assert Image.open(BytesIO(renditions.thumbnail(library, oak))).size == (64, 48)


@pytest.mark.parametrize("link", [True, False])
def test_renumbered_and_swapped_files_keep_their_textures(library, tmp_path, link):
    folder = write_images(tmp_path / "mine", ["1.png", "2.png", "3.png", "a.png", "b.png"])
    import_path(library, folder, link=link)
    before = {name: texture.id for name, texture in catalog(library).items()}
    rate(library, [("art", "r1", before["2.png"], "contrast", 5)])
    for old, new in ["34", "23", "12", "at", "ba", "tb"]:
        (folder / f"{old}.png").rename(folder / f"{new}.png")
    assert counts(rescan(library)) == {"moved": 5}
    after = catalog(library)
    for old, new in ["12", "23", "34", "ab", "ba"]:
        assert after[f"{new}.png"].id == before[f"{old}.png"]
        assert downloaded(library, after[f"{new}.png"]) == (folder / f"{new}.png").read_bytes()
    assert counts(rescan(library)) == {"unchanged": 5}


def test_an_edited_linked_file_is_not_served_as_the_old_picture(library, folder):
    import_path(library, folder, link=True)
    (folder / "loose.png").write_bytes(image_bytes(77))
    with pytest.raises(NotFound, match="has changed"):
        downloaded(library, catalog(library)["loose.png"])


def test_a_material_takes_in_its_early_maps_but_never_changes_a_rated_picture(library, tmp_path):
    folder = write_images(tmp_path / "mine", ["F_COL_VAR2.jpg", "R_AO.jpg", "R_Normal.jpg"])
    import_path(library, folder)
    rated = catalog(library)["F_COL_VAR2.jpg"]
    rate(library, [("art", "r1", rated.id, "contrast", 5)])
    write_images(folder, ["F_COL_VAR1.jpg", "F_NRM.jpg", "R_Color.jpg"], first_seed=10)
    rescan(library)
    assert set(catalog(library)) == {"F", "F_COL_VAR2.jpg", "R"}
    assert catalog(library)["F_COL_VAR2.jpg"] == rated
    assert len(list_files(library, catalog(library)["R"].id)) == 3


def test_deleting_a_collection_cancels_its_interrupted_import(library, folder):
    import_path(library, folder)
    interrupted = create_job(library, path_request(folder))
    delete_collection(library, "mine")
    assert get_job(library, interrupted.id).status == "cancelled"
