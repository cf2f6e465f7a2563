import { request } from "../shared/api.js";
import { button, setOptions } from "../shared/controls.js";
import { openDialog } from "../shared/dialogs.js";
import { el } from "../shared/dom.js";
import { count, number, percent } from "../shared/format.js";
import { onSubmit } from "../shared/forms.js";
import { skippedFiles } from "../shared/import-summary.js";
import { notice } from "../shared/states.js";

const BARS = [0.5, 0.8, 0.9, 0.95, 0.99];

export function unlabelledIn({ textures, labels }) {
  return labels.reduce((rest, label) => rest - label.textures, textures);
}

function choice(label, name, choices) {
  const select = el("select", { name });
  setOptions(select, choices);
  return el("label.field", {}, label, select);
}

export function probabilityChoice() {
  const bars = BARS.map((bar) => [String(bar), `At least ${percent(bar)}`]);
  return choice("Probability", "min_probability", [["", "Any"], ...bars]);
}

/** A form in a dialog, which closes once `send(fields)` has succeeded. */
export function askWithForm({ title, text, fields, action }, send) {
  const form = el(
    "form.stack",
    {},
    el("h2", {}, title),
    el("p.muted", {}, text),
    fields,
    el("div.outcome", { "aria-live": "polite" }),
    el(
      "div.row.end",
      {},
      button("Cancel", () => dialog.close()),
      el("button.primary", {}, action),
    ),
  );
  const dialog = openDialog("prompt", title, form);
  onSubmit(form, async (filled) => {
    await send(filled);
    dialog.close();
  });
}

/** Asks which of `models` should label which of `collections`, and hands on the job. */
export function askToPredict({ collections, models }, onStarted) {
  const form = {
    title: "Predict labels",
    text: "Each texture without a label gets a predicted one, unless the model finds it unfamiliar. Earlier predictions are replaced. People's labels stay as they are.",
    fields: [
      choice(
        "Collection",
        "collection",
        collections.map((each) => [
          each.name,
          `${each.name} (${number(unlabelledIn(each))} without a label)`,
        ]),
      ),
      choice(
        "Model",
        "place",
        models.map(({ name, version }, place) => [String(place), `${name}, version ${version}`]),
      ),
      probabilityChoice(),
    ],
    action: "Predict",
  };
  askWithForm(form, async ({ place, ...fields }) => {
    const { name: model, version } = models[place];
    onStarted(await request("POST", "/predictions", { json: { ...fields, model, version } }));
  });
}

export function labellingSummary({ collection, predicted, unfamiliar, unsure, skipped }) {
  const without = [
    unfamiliar && `${number(unfamiliar)} unfamiliar to the model`,
    unsure && `${number(unsure)} below the probability that you asked for`,
  ].filter(Boolean);
  const review = `/library?${new URLSearchParams({ collection, predicted: true })}`;
  return notice(
    predicted && !skipped.length ? "success" : "warning",
    `${collection}: ${count(predicted, "label")} predicted`,
    without.length > 0 && el("p", {}, `Left without a label: ${without.join(", ")}.`),
    skippedFiles(skipped),
    predicted > 0 && el("p", {}, el("a", { href: review }, "Review them")),
  );
}
