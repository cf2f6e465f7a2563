import pytest

from tests.classifiers import tiny
from texsense.classifiers.recipes import bundled_recipe, list_recipes, recipe_by_name_or_path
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
    ],
)
def test_a_faulty_recipe_names_its_fault(tmp_path, text, cause):
    (tmp_path / "mine.toml").write_text(text)
    with pytest.raises(BadInput, match=cause):
        recipe_by_name_or_path(str(tmp_path / "mine.toml"))
