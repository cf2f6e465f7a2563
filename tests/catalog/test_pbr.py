import pytest
from hypothesis import given
from hypothesis import strategies as st

from texsense.catalog.labels import label_for
from texsense.catalog.pbr import group_files


def shown(paths):
    return {group["name"]: list(group["files"]) for group in group_files(paths)}


@pytest.mark.parametrize(
    ("name", "main", "others"),
    [
        (
            "Wood042",
            "Wood042_1K_Color.jpg",
            ["Wood042_1K_AmbientOcclusion.jpg", "Wood042_1K_NormalDX.jpg"],
        ),
        ("Tiles1", "Tiles1_2K-JPG_Color.jpg", ["Tiles1.png", "Tiles1_2K-JPG_Roughness.jpg"]),
        (
            "a/rough_wood",
            "a/rough_wood_Diff_1k.jpg",
            ["a/rough_wood_arm_1k.jpg", "a/rough_wood_nor_gl_1k.exr", "a/rough_wood_rough_1k.jpg"],
        ),
        ("rust", "rust_diff_1k.jpg", ["rust_diff_2k.jpg", "rust_rough_ao_1k.jpg"]),
        ("Old Brick", "Old Brick Base Color.PNG", ["Old Brick Height.PNG"]),
        ("denim", "denim_col_01_1k.jpg", ["denim_coll2_1k.jpg", "denim_spec_ior_1k.png"]),
        ("T_x1", "T_x1_4K_B.jpg", ["T_x1_4K_N.jpg", "T_x1_4K_ORDp.exr"]),
        ("Door", "Door_BaseMap.1001.png", ["Door_MaskMap.1001.png", "Door_Normal_Raw.1001.png"]),
        ("Tile", "Tile_COL_2K_METALNESS.png", ["Tile_METALNESS_2K_METALNESS.png"]),
        ("slate", "slate.png", ["slate_normal.png"]),
        ("Fabric01", "Fabric01_COL_VAR1_3K.jpg", ["Fabric01_GLOSS_3K.jpg", "Fabric01_NRM_3K.jpg"]),
        ("m/moss", "m/moss/albedo.png", ["m/moss/normal.png", "m/moss/roughness.png"]),
    ],
)
def test_maps_gather_under_their_colour_map(name, main, others):
    assert shown([*others, main]) == {name: [main, *others]}


@pytest.mark.parametrize(
    "paths",
    [
        ["plaster.jpg", "plaster_rough.jpg"],
        ["brick_diff_1k.jpg", "brick_02_diff_1k.jpg", "brick_diff_2k.jpg"],
        ["wall.jpg", "wall_color.jpg", "wall_metal.jpg", "wall_rough.jpg"],
        [f"sample_{letter}.png" for letter in "abcdefghijklmnopqrs"],
        ["x_normal.png", "x_roughness.png"],
        ["a/x_color.png", "b/x_normal.png"],
        ["x_color.png", "x_normal.png.meta"],
        ["wood/oak.png", "wood/normal.png", "wood/rough.png"],
    ],
)
def test_files_that_only_look_related_stay_apart(paths):
    assert shown(paths) == {path: [path] for path in paths}


_PARTS = st.sampled_from(
    ["a", "B", "_", "/x", "_color", "_normal", "_1k", "_rough", "/albedo", "/ao"]
)


@given(st.sets(st.lists(_PARTS, max_size=4).map(lambda parts: f"d{''.join(parts)}.png")))
def test_every_file_is_in_exactly_one_group(paths):
    groups = group_files(paths)
    assert sorted(path for group in groups for path in group["files"]) == sorted(paths)
    assert all(next(iter(group["files"].values())) == "main" for group in groups)


@pytest.mark.parametrize(("depth", "label"), [(0, None), (1, "train"), (2, "wood"), (9, "wood")])
def test_the_label_is_the_subfolder_at_a_depth(depth, label):
    assert label_for("train/wood/oak.jpg", depth) == label
    assert label_for("oak.jpg", depth) is None
