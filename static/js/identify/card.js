import { facts } from "../shared/controls.js";
import { el } from "../shared/dom.js";
import { count, moment, number, percent } from "../shared/format.js";

export const exactPercent = new Intl.NumberFormat("en", {
  style: "percent",
  minimumFractionDigits: 1,
}).format;

export function modelCard(model) {
  const { images, samples, chosen, weights } = model;
  const settings = Object.entries(chosen).map(([key, value]) => `${key} ${JSON.stringify(value)}`);
  const rows = [
    ["Recipe", model.recipe],
    ...weights.flatMap(weightsFacts),
    !weights.length && ["Weights", "None needed"],
    ["Images", number(images) + (samples < images ? `, of ${count(samples, "sample")}` : "")],
    settings.length > 0 && ["Chose", settings.join(", ")],
    ["Trained", moment(model.created_at)],
  ];
  return [
    accuracy(model),
    facts(rows.filter(Boolean)),
    classTable(model),
    model.notes.map((note) => el("p.notice.info", {}, note)),
  ];
}

function accuracy({ validation }) {
  if (!validation) return el("p.accuracy", {}, el("strong", {}, "Accuracy unknown"));
  const basis = `right on ${count(validation.images, "held-out image")}, in ${count(validation.folds, "fold")}`;
  return el(
    "p.accuracy",
    {},
    el("strong.figure", {}, exactPercent(validation.accuracy)),
    " ",
    el("span.muted", {}, basis),
  );
}

function weightsFacts({ backbone, local, fine_tuned: tuned, licence }) {
  const origin = tuned ? ", fine-tuned" : local && ", from a file";
  return [
    ["Weights", [el("code", {}, backbone), origin]],
    ["Licence", licence ?? "Not stated"],
  ];
}

function classTable({ classes, images_by_class: images, validation }) {
  const right = new Map(Object.entries(validation?.by_class ?? {}));
  const row = (name) =>
    el(
      "tr",
      {},
      el("th", { scope: "row" }, name),
      el("td.figure", {}, number(images[name] ?? 0)),
      el("td.figure", {}, right.has(name) ? percent(right.get(name)) : "Untested"),
    );
  const headings = ["Class", "Images", "Right"].map((text) => el("th", { scope: "col" }, text));
  return el(
    "details",
    {},
    el("summary", {}, count(classes.length, "class", "classes")),
    el(
      "table.classes",
      {},
      el("thead", {}, el("tr", {}, headings)),
      el("tbody", {}, classes.map(row)),
    ),
  );
}
