import { el, fill } from "../shared/dom.js";

const AUTOMATIC = "The default recipe, or another if its weights cannot be downloaded.";
const IN_A_WORD = {
  fast: "the quickest answers",
  accurate: "the fewest mistakes, but slow",
};

// A recipe goes in the first group that takes it. `place` is the order of the menu.
const GROUPS = [
  {
    place: 0,
    title: "Start here",
    takes: (recipe) => recipe.default || recipe.name in IN_A_WORD,
    advice: "It downloads a pretrained network once, and learns from a few images of each class.",
  },
  {
    place: 2,
    title: "Classic measures, with no download",
    takes: ({ backbone }) => !backbone,
    advice:
      "It measures the pattern with fixed filters, so it works offline. Best when light and distance hardly vary.",
  },
  {
    place: 3,
    title: "Visual words",
    takes: ({ name }) => name.startsWith("bodvw"),
    advice:
      "It learns a dictionary of small patterns and notes which occur. Training takes more time and memory.",
  },
  {
    place: 4,
    title: "Fused Inception layers",
    takes: ({ name }) => name.startsWith("inception"),
    advice: "It joins many layers of a small, older network. Mainly for comparing methods.",
  },
  {
    place: 1,
    title: "Other pretrained networks",
    takes: () => true,
    advice: "It downloads a pretrained network once. Worth comparing on your own images.",
  },
];

const groupOf = (recipe) => GROUPS.find(({ takes }) => takes(recipe));

/** Fills the menu with the recipes in groups, and says in `note` what the chosen one is for. */
export function recipeMenu(select, note, recipes) {
  const option = ({ name, description, default: usual }) =>
    el(
      "option",
      { value: name },
      `${name}: ${IN_A_WORD[name] ?? (usual ? "the default" : description)}`,
    );
  const members = (group) => recipes.filter((recipe) => groupOf(recipe) === group);
  fill(
    select,
    el("option", { value: "" }, "Automatic"),
    GROUPS.toSorted((first, second) => first.place - second.place).map((group) =>
      el("optgroup", { label: group.title }, members(group).map(option)),
    ),
  );
  function describe() {
    const chosen = recipes.find(({ name }) => name === select.value);
    note.textContent = chosen ? `${chosen.description} ${groupOf(chosen).advice}` : AUTOMATIC;
  }
  select.addEventListener("change", describe);
  describe();
}
