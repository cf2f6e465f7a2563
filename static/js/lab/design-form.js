import { el, fill } from "../shared/dom.js";
import { onSubmit } from "../shared/forms.js";
import { loading } from "../shared/states.js";
import { collectionField, designSections } from "./design-fields.js";
import { field, outcome } from "./parts.js";
import { wordingSections } from "./wording-fields.js";

// These change no trial, so they stay free in a frozen study.
const ALWAYS_FREE = [
  ...["target_ratings", "abandon_minutes", "open_link"],
  ...["completion_code", "completion_url", "prolific"],
];

/**
 * Every field of a design. With a `name`, even an empty one, it is the form for a new study.
 * `onSave(changes, name)` gets the fields that the user changed.
 */
export function designForm(design, choices, { name, frozen = false, onSave }) {
  const creating = name !== undefined;
  const fields = [];
  let sent = false;

  function build(make) {
    const made = make(design);
    fields.push({ ...made, before: JSON.stringify(made.read()) });
    return made.node;
  }

  function changes() {
    const changed = fields.filter(({ read, before }) => JSON.stringify(read()) !== before);
    const values = Object.fromEntries(changed.map((each) => [each.name, each.read()]));
    // Asking for another selection ends one that was changed by hand.
    const picksAgain = ["collection", "stimuli", "seed"].some((key) => key in values);
    return picksAgain ? { ...values, texture_ids: null } : values;
  }

  const section = ([title, makers]) =>
    el("details", {}, el("summary", {}, title), el("div.settings", {}, makers.map(build)));
  const nameInput = el("input", { name: "name", value: name, required: true, autocomplete: "off" });
  const result = outcome();
  const form = el(
    "form.card.stack.design",
    {},
    el("div.fields", {}, creating && field("Name", nameInput), build(collectionField(choices))),
    el(
      "div",
      {},
      Object.entries({ ...designSections(choices), ...wordingSections(choices) }).map(section),
    ),
    el("div.row", {}, el("button.primary", {}, creating ? "Create study" : "Save changes")),
    result,
  );
  for (const control of form.querySelectorAll("[name]")) {
    control.disabled = frozen && !ALWAYS_FREE.includes(control.name);
  }

  // A field inside a closed section could not be shown or focused.
  const reveal = (control) => control?.closest("details")?.setAttribute("open", "");
  form.addEventListener("invalid", ({ target }) => reveal(target), true);
  addEventListener("beforeunload", (event) => {
    if (!sent && Object.keys(changes()).length) event.preventDefault();
  });
  onSubmit(form, async () => {
    sent = true;
    fill(result, loading("Preparing the stimuli…"));
    try {
      return await onSave(changes(), nameInput.value.trim());
    } catch (error) {
      sent = false;
      error.field = error.field?.replace(/^design\./, "").split(".")[0];
      reveal([...form.elements].find((control) => control.name === error.field));
      throw error;
    }
  });
  return form;
}
