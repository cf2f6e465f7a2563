import { openDialog } from "./dialogs.js";
import { el } from "./dom.js";
import { onSubmit } from "./forms.js";

/** Asks for the reason and calls `save({ reason })`. Once the prompt is closed, `onSaved()`. */
export function askToExclude(rater, { suggestion = "", save, onSaved }) {
  const attributes = { name: "reason", maxlength: 200, autofocus: true, autocomplete: "off" };
  const reason = el("input", { ...attributes, value: suggestion });
  const form = el(
    "form.stack",
    {},
    el("h2", {}, `Exclude ${rater}?`),
    el("label.field", {}, "Reason, for the report", reason),
    el("div.row.end", {}, el("button.primary", {}, "Exclude")),
    el("div.outcome"),
  );
  const dialog = openDialog("prompt", "Exclude a rater", form);
  reason.select();
  onSubmit(form, async (fields) => {
    await save(fields);
    dialog.close();
    await onSaved();
  });
}
