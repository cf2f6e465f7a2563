import pytest

from tests.classifiers import tiny
from texsense.classifiers.recipes import (
    Recipe,
    bundled_recipe,
    list_recipes,
    recipe_by_name_or_path,
    recipe_source,
)
from texsense.errors import BadInput


def test_the_default_recipe_is_the_papers():
    assert [recipe.name for recipe in list_recipes() if recipe.default] == ["beitv2"]
    recipe = bundled_recipe("beitv2")
    assert recipe.backbone == "beitv2_base_patch16_224.in1k_ft_in22k_in1k"
    [network] = recipe.networks
    assert (network.layers, network.size) == ((2, 5, 8, 11), 224)
    assert recipe.head.model_dump() == {
        "kind": "mlp",
        "hidden": 64,
        "batch_norm": True,
        "relu": True,
        "dropout": 0.2,
        "epochs": 100,
        "batch_size": 32,
        "learning_rate": 1e-3,
        "weight_decay": 1e-4,
    }


def test_a_users_recipe_is_not_mistaken_for_ours(tmp_path):
    (tmp_path / "vit.toml").write_text(tiny.recipe_text(), "utf-8-sig", newline="\r\n")
    recipe = recipe_by_name_or_path(str(tmp_path / "vit.toml"))
    assert (recipe.name, recipe.descriptors) == ("vit.toml", tiny.RECIPE.descriptors)


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("[descriptor", "not TOML"),
        ("", "descriptor: Field required"),
        (tiny.recipe_text() + "[head]\nepocs = 3", "head.epocs"),
        (tiny.recipe_text().replace("[1, 2]", "[0]"), "descriptor.layers"),
        (tiny.recipe_text() + '[head]\nkind = "forest"', "head: its kind must be one of .*mlp"),
        (tiny.recipe_text() + '[encoder]\nkind = "fisher"', "encoder needs"),
        (tiny.recipe_text() + 'kind = "feature-map"', r"needs an \[encoder\]"),
        (tiny.recipe_text() + "[grid]\nhead.hiden = [1]", "grid: head.hiden"),
        (tiny.recipe_text() + "[grid]\nhead.dropout = [0.5, 2]", "grid: head.dropout"),
        (tiny.recipe_text() + "[grid]\nhead.hidden = 3", "should be a valid list"),
        (tiny.recipe_text() + "[grid]\npca.components = [1]", "one part of backbone, mlp"),
        (tiny.recipe_text() + "[grid]\ndescriptor.backbone = ['b']", "can't change the backbone"),
        (tiny.recipe_text() + f"[grid]\nhead.hidden = {list(range(300))}", "more than 256"),
    ],
)
def test_a_faulty_recipe_names_its_fault(tmp_path, text, cause):
    (tmp_path / "mine.toml").write_text(text)
    with pytest.raises(BadInput, match=cause):
        recipe_by_name_or_path(str(tmp_path / "mine.toml"))


def test_a_shown_recipe_is_a_start_for_ones_own(tmp_path):
    for summary in list_recipes():
        (tmp_path / "mine.toml").write_text(recipe_source(summary.name).toml)
        mine = recipe_by_name_or_path(str(tmp_path / "mine.toml"))
        assert mine == bundled_recipe(summary.name).model_copy(update={"name": "mine.toml"})
        assert Recipe.model_validate_json(mine.model_dump_json()) == mine


def test_a_fixed_setting_leaves_the_grid():
    recipe = bundled_recipe("convnext-grid").with_settings({"mlp.hidden": 7})
    assert (recipe.head.hidden, list(recipe.grid)) == (7, ["head.dropout"])
