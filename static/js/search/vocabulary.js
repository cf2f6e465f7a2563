import { get } from "../shared/api.js";
import { button } from "../shared/controls.js";
import { openDialog } from "../shared/dialogs.js";
import { el } from "../shared/dom.js";
import { MIDDLE } from "../shared/scale.js";

/** Lists each word at the end of the scale that it speaks of, which is its first. */
export async function offerVocabulary(attributes, onChoose) {
  const { items, modifiers } = await get("/vocabulary");
  const entries = items.map(({ word, values }) => {
    const [key, value] = Object.entries(values)[0];
    return { word, key, high: value > MIDDLE };
  });

  function choose(word) {
    dialog.close();
    onChoose(word);
  }

  function end(key, pole, high) {
    const words = entries.filter((entry) => entry.key === key && entry.high === high);
    return el(
      "div",
      {},
      el("p.muted", {}, pole),
      words.map(({ word }) => button(word, () => choose(word), ".small")),
    );
  }

  const rows = attributes
    .filter(({ key }) => entries.some((entry) => entry.key === key))
    .map(({ key, name, low, high }) =>
      el("li", {}, el("h3", {}, name), end(key, low, false), end(key, high, true)),
    );
  const dialog = openDialog(
    "vocabulary",
    "Vocabulary",
    el("h2", {}, "Words that set the sliders"),
    el(
      "p.muted",
      {},
      "Separate them with commas. “Very” and “not” change a word, “more” and “less” move on " +
        "from the present search instead of replacing it, and a colour's name sets the colour filter.",
    ),
    el("details.muted", {}, el("summary", {}, "All modifiers"), modifiers.join(", ")),
    el("ul", { role: "list" }, rows),
  );
}
