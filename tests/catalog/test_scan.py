import os
import zipfile

import pytest

from tests.support import image_bytes, write_images
from texsense.catalog import scan
from texsense.errors import BadInput, TooLarge
from texsense.vision.decoding import UnreadableImage


def make_zip(path, names):
    with zipfile.ZipFile(path, "w") as archive:
        for name in names:
            archive.writestr(name, image_bytes(0))
    return path


def listing(path):
    with scan.open_source(path) as source:
        return [entry.path for entry in source.entries], [each["file"] for each in source.skipped]


def test_clutter_from_a_mac_is_left_out_without_remark(tmp_path):
    names = ["wood/oak.JPG", "__MACOSX/wood/._oak.JPG", "wood/.DS_Store", "wood/Thumbs.db"]
    assert listing(make_zip(tmp_path / "mac.zip", names)) == (["wood/oak.JPG"], [])


def test_a_zipped_folder_lists_like_the_folder(tmp_path):
    packed = make_zip(tmp_path / "Stuff.ZIP", ["Stuff/wood/a.png", "Stuff\\stone\\b.png"])
    assert listing(packed) == (["stone/b.png", "wood/a.png"], [])


def test_paths_that_climb_out_of_a_zip_are_skipped(tmp_path):
    packed = make_zip(tmp_path / "z.zip", ["../up.png", "a/../../up.png", "C:/x.png", "ok.png"])
    assert listing(packed) == (["ok.png"], ["../up.png", "a/../../up.png", "C:/x.png"])


@pytest.mark.parametrize(("raw", "name"), [("é.png".encode(), "é.png"), (b"\x82t.png", "ét.png")])
def test_zip_names_without_the_utf8_flag(tmp_path, raw, name):
    packed = make_zip(tmp_path / "z.zip", ["XX.png"])
    packed.write_bytes(packed.read_bytes().replace(b"XX.png", raw))
    assert listing(packed) == ([name], [])


def test_damage_inside_a_zip_costs_one_file(tmp_path):
    packed = make_zip(tmp_path / "z.zip", ["a.png", "b.png"])
    content = bytearray(packed.read_bytes())
    content[200] ^= 0xFF
    packed.write_bytes(content)
    with scan.open_source(packed) as source:
        with pytest.raises(UnreadableImage, match="unpacked"):
            source.entries[0].read_image()
        assert source.entries[1].read_image() == image_bytes(0)


def test_a_broken_or_oversized_zip_is_refused(tmp_path, monkeypatch):
    (tmp_path / "no.zip").write_text("not a zip")
    with pytest.raises(BadInput, match="damaged"):
        listing(tmp_path / "no.zip")
    monkeypatch.setattr(scan, "MAX_ZIP_ENTRIES", 1)
    with pytest.raises(TooLarge, match="limit"):
        listing(make_zip(tmp_path / "z.zip", ["a.png", "b.png"]))


def test_odd_things_in_a_folder_are_named_and_loops_end(tmp_path):
    write_images(tmp_path, ["a/one.png", ".git/two.png"])
    (tmp_path / "a/loop").symlink_to(tmp_path)
    (tmp_path / "dangling.png").symlink_to(tmp_path / "nowhere")
    os.mkfifo(tmp_path / "pipe.png")
    (tmp_path / "new\nline.png").write_bytes(b"")
    found, skipped = listing(tmp_path)
    assert found == ["a/one.png"]
    assert sorted(skipped) == ["dangling.png", "new\\nline.png", "pipe.png"]
