import shutil
from io import BytesIO

import numpy as np
import pytest
from PIL import Image

from tests.support import image_bytes, import_path, write_images
from texsense.classifiers.duplicates import fingerprint, near_duplicates
from texsense.classifiers.examples import Example
from texsense.classifiers.layouts import find_layout, split_in
from texsense.classifiers.notes import notes_on_samples
from texsense.classifiers.samples import samples_in
from texsense.classifiers.sources import open_examples
from texsense.errors import BadInput
from texsense.runtime.library import Library
from texsense.runtime.settings import Settings

KTH = {"aluminium_foil": 15, "cork": 16, "wool": 22}


@pytest.fixture(scope="module")
def plain_library(tmp_path_factory):
    opened = Library(Settings(data_dir=tmp_path_factory.mktemp("data")))
    yield opened
    opened.close()


def read(library, path=None, **options):
    with open_examples(library, lambda *_: None, path=path and str(path), **options) as images:
        return images


def by_file(images, *fields):
    return {e.file: tuple(getattr(e, field) for field in fields) for e in images.examples.values()}


def units(images):
    found = {}
    for example in images.examples.values():
        found.setdefault(example.unit, []).append(example.file)
    return sorted(map(sorted, found.values()))


def test_samples_and_copies_share_a_unit_in_a_folder_a_zip_and_a_collection(library, tmp_path):
    names = ["oak/a/1.png", "oak/a/deep/2.png", "oak/b/1.png", "oak/3.png", "ash/a/1.png"]
    folder = write_images(tmp_path / "set", [*names, "ash/c/1.png", "ash/d/1.png", "ash/d/2.png"])
    with Image.open(folder / "oak/3.png") as image:
        image.resize((128, 96)).save(folder / "oak/b/large.jpg", quality=70)
        image.transpose(Image.Transpose.ROTATE_90).save(folder / "oak/turned.png")
    shutil.copy(folder / "ash/c/1.png", folder / "ash/d/copy.png")
    archive = shutil.make_archive(folder, "zip", tmp_path, "set")
    import_path(library, folder, collection="c")
    for images in read(library, folder), read(library, archive), read(library, collection="c"):
        assert units(images) == [
            ["ash/a/1.png"],
            ["ash/c/1.png", "ash/d/1.png", "ash/d/2.png"],
            ["oak/3.png", "oak/b/1.png", "oak/b/large.jpg", "oak/turned.png"],
            ["oak/a/1.png", "oak/a/deep/2.png"],
        ]
        assert "2 near-duplicates" in images.notes[0]


def test_different_images_of_one_pattern_and_flat_ones_are_no_copies():
    rng = np.random.default_rng(0)
    stripes = 128 + 90 * np.sin(np.arange(96) / 2.5)
    pictures = [stripes + rng.normal(0, 10, (96, 96)) for _ in range(8)]
    pictures += [np.full((96, 96), grey) for grey in (10, 200)]
    prints = []
    for pixels in pictures:
        Image.fromarray(pixels.clip(0, 255).astype(np.uint8)).save(file := BytesIO(), "PNG")
        prints.append(fingerprint(file.getvalue()))
    assert list(near_duplicates(np.stack(prints))) == []


def test_frames_of_a_video_share_a_unit_and_photos_in_one_rig_do_not(plain_library, tmp_path):
    rng = np.random.default_rng(0)

    def scene(side):
        return Image.fromarray(rng.integers(0, 256, (side // 4,) * 2, np.uint8)).resize(
            (side, side)
        )

    names = [f"{('test', 'train', 'train')[n % 3]}/moss/{n}.png" for n in range(24)]
    scenes, rig = [scene(160) for _ in range(4)], scene(96)
    write_images(tmp_path, [*names, *(f"train/sand/{n}.png" for n in range(10))])
    for n, name in enumerate(names):
        left, top = 9 * (n % 6), 3 * (n % 6)
        scenes[n // 6].crop((left, top, left + 96, top + 96)).save(tmp_path / name)
    for n in range(10):
        Image.blend(scene(96), rig, 0.6).save(tmp_path / f"train/sand/{n}.png")
    images = read(plain_library, tmp_path)
    videos = [sorted(names[start : start + 6]) for start in range(0, 24, 6)]
    assert [unit for unit in units(images) if len(unit) > 1] == sorted(videos)
    assert "20 images overlapping" in images.notes[0]


@pytest.mark.parametrize(
    "groups",
    [
        ["oak/porch_frame_1.jpg oak/Porch_frame_90.jpg", "oak/clip2frame1.jpg oak/clip2frame7.jpg"],
        ["oak/7.jpg oak/7_aug_1.jpg oak/7-augmented.png", "oak/a_jpg.rf.1f.jpg oak/a_jpg.rf.c.jpg"],
        ["oak/scan1_crop1.png oak/scan1_crop2.png", "oak/a_mp4-1_jpg.rf.1.jpg oak/a_mp4-9.jpg"],
        ["oak/images/a/1.jpg oak/images/a/2.jpg", "oak/images/1.jpg", "oak/images/2.jpg"],
        ["tile/2024_tile_1.jpg", "tile/2024_tile_2.jpg", "oak/frame1.jpg", "oak/frame2.jpg"],
        ["oak/1.jpg", "oak/1.png", "oak/august_1.jpg", "oak/august_2.jpg"],
    ],
)
def test_names_tell_frames_and_augmented_copies_from_separate_things(groups):
    labels = {path: path.split("/")[0] for group in groups for path in group.split()}
    found = {}
    for path, sample in samples_in(labels).items():
        found.setdefault(sample or path, []).append(path)
    assert list(map(" ".join, found.values())) == groups


def test_splits_are_known_by_their_usual_names():
    for train, test in ("seg_train", "seg_test"), ("Training Data", "test_images"):
        assert find_layout([f"{train}/oak/1.jpg", f"{test}/oak/1.jpg"]).depth == 2
        assert split_in(f"/home/dev/{test}/oak/1.jpg", "oak") == "test"
    assert split_in("oak/test_2/1.jpg", "oak") is split_in("train/1.jpg", "train") is None


def test_copies_are_found_across_blocks():
    prints = np.random.default_rng(0).normal(0, 1 / 24, (1100, 576)).astype(np.float32)
    prints[1090] = prints[3].reshape(24, 24).T.ravel()
    assert [(row, list(twins)) for row, twins in near_duplicates(prints)] == [(1090, [3])]


def test_real_photos_match_their_small_copies_and_nothing_else(real_data):
    files = sorted((real_data / "fmd").glob("*/*_00[1-3]_*"))
    prints = [fingerprint(file.read_bytes()) for file in files[:40]]
    for file in files[:10]:
        with Image.open(file) as image:
            image.reduce(2).save(small := BytesIO(), "JPEG", quality=40)
        prints.append(fingerprint(small.getvalue()))
    found = [(row, list(twins)) for row, twins in near_duplicates(np.stack(prints))]
    assert found == [(40 + row, [row]) for row in range(10)]


@pytest.mark.parametrize(
    "pattern",
    [
        "{label}/sample_{sample}/{shot}.png",
        "KTH-TIPS2-b/{label}/sample_{sample}/{shot}.png",
        "{label}/{number}{sample}-scale_{shot}_im_1_col.png",
        "{label}/sample_{sample}_{shot}.png",
        "{label}/scale_{shot}/{number}{sample}-scale_{shot}_im_1_col.png",
    ],
)
def test_samples_of_kth_are_known_however_its_files_are_arranged(plain_library, tmp_path, pattern):
    samples = [
        [pattern.format(label=label, number=number, sample=sample, shot=shot) for shot in (1, 2)]
        for label, number in KTH.items()
        for sample in "ab"
    ]
    images = read(plain_library, write_images(tmp_path, [name for s in samples for name in s]))
    assert units(images) == sorted(samples)
    assert (images.layout, images.labels_found) == ("kth-tips2b", set(KTH))


def test_kth_with_its_names_lost_is_one_unit_a_class(plain_library, tmp_path):
    write_images(tmp_path, [f"{label}/{shot}.png" for label in KTH for shot in range(3)])
    images = read(plain_library, tmp_path)
    assert len(units(images)) == 3
    assert "nothing tells which sample" in images.notes[0]


@pytest.mark.parametrize("top", ["", "FMD/"])
def test_masks_are_no_class_in_a_folder_or_its_collection(plain_library, tmp_path, top):
    names = [f"{top}{kind}/{label}/1.png" for kind in ("image", "mask") for label in ("a", "b")]
    import_path(plain_library, write_images(tmp_path, names), collection=tmp_path.name)
    for images in (
        read(plain_library, tmp_path),
        read(plain_library, tmp_path, label_depth=2),
        read(plain_library, collection=tmp_path.name),
    ):
        assert by_file(images, "label", "sample") == {names[0]: ("a", None), names[1]: ("b", None)}


def test_folders_of_splits_are_neither_classes_nor_samples(plain_library, tmp_path):
    write_images(
        tmp_path / "outer", ["Train/a/1.png", "val/b/s/1.png", "test/a/1.png", "test/9.png"]
    )
    images = read(plain_library, tmp_path / "outer")
    assert by_file(images, "label", "sample", "split") == {
        "Train/a/1.png": ("a", None, "train"),
        "val/b/s/1.png": ("b", "b/s", "validation"),
        "test/a/1.png": ("a", None, "test"),
    }
    images.leave_out_test()
    assert len(images.examples) == 2
    write_images(tmp_path / "inner", ["a/train/1.png", "a/test/1.png"])
    inner = by_file(read(plain_library, tmp_path / "inner"), "label", "sample", "split")
    assert set(inner.values()) == {("a", None, "train"), ("a", None, "test")}


def test_a_lone_class_with_samples_is_not_taken_for_a_wrapper(plain_library, tmp_path):
    write_images(tmp_path, ["oak/a/1.png", "oak/b/1.png"])
    assert read(plain_library, tmp_path).labels_found == {"oak"}


TABLE = "path,label,sample,split\nx/1.png,chêne,s1,train\nx/2.png,chêne,s1,\ny/3.png,ash,,test\n"


@pytest.mark.parametrize(
    "content",
    [
        TABLE.encode(),
        TABLE.replace(",", ";").replace("\n", "\r\n\r\n").encode("cp1252"),
        ("My photos\n\n" + TABLE.replace(",", "\t")).encode("utf-16"),
        TABLE.replace("path,label,sample", "File name,Class,Specimen ID").encode("utf-8-sig"),
        TABLE.replace("x/2.png,chêne,s1,", "C:\\photos\\x\\2.PNG,CHÊNE,S1,NA").encode(),
        (TABLE.replace("s1,t", "1.0,t").replace("s1", "1") + "Total,,3,\n").encode(),
        TABLE.replace("y/3.png", "3").replace("test", " Testing").encode(),
    ],
    ids=["clean", "excel", "title", "headings", "windows", "total", "bare"],
)
def test_a_table_is_read_as_people_save_it(plain_library, tmp_path, content):
    write_images(tmp_path, ["x/1.png", "x/2.png", "y/3.png"])
    (tmp_path / "labels.csv").write_bytes(content)
    images = read(plain_library, tmp_path / "labels.csv")
    assert by_file(images, "label", "split") == {
        "x/1.png": ("chêne", "train"),
        "x/2.png": ("chêne", None),
        "y/3.png": ("ash", "test"),
    }
    assert units(images) == [["x/1.png", "x/2.png"], ["y/3.png"]]


def test_a_table_without_samples_takes_them_from_its_paths(plain_library, tmp_path):
    names = ["img/oak/a/1.png", "img/oak/a/2.png", "img/oak/b/1.png", "img/ash/a/1.png"]
    rows = [f"{name},{int('oak' in name)}" for name in names]
    (write_images(tmp_path, names) / "t.csv").write_text("\n".join(["file,class", *rows]))
    assert units(read(plain_library, tmp_path / "t.csv")) == [names[3:], names[:2], names[2:3]]


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("x/1.png,oak\n", "No row has headings"),
        ("path,label\nx/7.png,oak\n", "No file matches 1 image: line 2, 'x/7.png'"),
        ("path,label\n1.png,oak\n", "Several files match"),
        ("path,label,split\nx/1.png,oak,3\n", "Line 2 has '3' under 'split'"),
        ('path,label\nx/1.png,"o\nak"\n', "Line 2 has a line break"),
        ("path,label\n,oak\n", "Line 2 names no file"),
    ],
)
def test_a_faulty_table_is_refused_with_its_cause(plain_library, tmp_path, text, words):
    (write_images(tmp_path, ["x/1.png", "y/1.png"]) / "t.csv").write_text(text)
    with pytest.raises(BadInput, match=words):
        read(plain_library, tmp_path / "t.csv")


def test_a_damaged_image_is_left_out_by_name(plain_library, tmp_path):
    (write_images(tmp_path, ["a/1.png"]) / "a/cut.png").write_bytes(image_bytes(5)[:200])
    [skipped] = read(plain_library, tmp_path).skipped
    assert skipped["file"] == "a/cut.png"


@pytest.mark.parametrize(
    ("folder", "named"),
    [("foil/sample_{}", "'foil/sample_a'"), ("foil", "the one in 'foil/15a-scale_2_im_1.png'")],
)
def test_a_note_names_a_sample_by_the_users_own_path(folder, named):
    files = [f"{folder.format(s)}/15{s}-scale_2_im_{n}.png" for s in "ab" for n in (1, 2)]
    samples = samples_in(dict.fromkeys(files, "foil"))
    examples = [Example(file, "foil", file, bytes, samples[file]) for file in files]
    assert f"such as {named}." in notes_on_samples(examples, 0.5)[0]
