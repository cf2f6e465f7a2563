import { ApiError, request } from "../shared/api.js";
import { setOptions } from "../shared/controls.js";
import { byId, el, fill, setText } from "../shared/dom.js";
import { count } from "../shared/format.js";
import { onSubmit } from "../shared/forms.js";

const LISTED_FIRST = ["fast", "accurate"];

function recipeChoice({ name, description }) {
  return el(
    "label.check",
    {},
    el("input", { type: "checkbox", name: "recipes", value: name }),
    el("span", {}, name, el("span.muted", {}, description)),
  );
}

function recipeList(recipes) {
  const [list, find] = [byId("recipes"), byId("find-recipe")];
  const choices = recipes.map(recipeChoice);

  function show() {
    const text = find.value.trim().toLowerCase();
    for (const choice of choices) choice.hidden = !choice.textContent.toLowerCase().includes(text);
    const shown = choices.filter(({ hidden }) => !hidden).length;
    const ticked = [...list.querySelectorAll(":checked")].map(({ value }) => value);
    const amount = `${text && `${shown} of `}${count(choices.length, "recipe")}`;
    list.hidden = !shown;
    setText(byId("ticked"), `${amount}. Ticked: ${ticked.join(", ") || "none"}.`);
  }
  fill(list, choices);
  for (const node of [list, find]) node.addEventListener("input", show);
  // Enter would start the benchmark.
  find.addEventListener("keydown", (event) => event.key === "Enter" && event.preventDefault());
  show();
}

export function orderForm({ collections, recipes, onStarted }) {
  const form = byId("order");
  const labelled = collections.filter(({ labels }) => labels.length > 1);
  if (!labelled.length) {
    form.replaceChildren(
      form.firstElementChild,
      el("p", {}, "No collection has two labels or more yet."),
      el("a.button", { href: "/add" }, "Add labelled folders"),
    );
    return;
  }
  setOptions(
    form.elements.collection,
    labelled.map(({ name, textures }) => [name, `${name} (${count(textures, "texture")})`]),
  );
  const isFirst = (recipe) => recipe.default || LISTED_FIRST.includes(recipe.name);
  recipeList(recipes.toSorted((a, b) => isFirst(b) - isFirst(a)));

  onSubmit(form, async ({ settings = "", ...fields }) => {
    const json = {
      ...fields,
      recipes: new FormData(form).getAll("recipes"),
      settings: settings.split(";").filter((text) => text.trim()),
    };
    if (!json.recipes.length) {
      throw new ApiError(422, { field: "recipes", cause: "Choose at least one recipe." });
    }
    onStarted(await request("POST", "/benchmarks", { json }));
  });
}
