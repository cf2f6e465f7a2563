import { el } from "../shared/dom.js";
import { count } from "../shared/format.js";

const HEADINGS = ["Recipe", "Accuracy", "Balanced", "Calibration error", "Images a second"];

function points(share) {
  return (100 * share).toFixed(1);
}

function scoreRow(result) {
  const spread = result.accuracy_sd === null ? "" : ` ± ${points(result.accuracy_sd)}`;
  return el(
    "tr",
    {},
    el("th", { scope: "row" }, result.recipe),
    el(
      "td.figure",
      {},
      `${points(result.accuracy)}%${spread}`,
      el("progress", { value: result.accuracy, "aria-hidden": "true" }),
    ),
    el("td.figure", {}, `${points(result.balanced_accuracy)}%`),
    el("td.figure", {}, result.calibration_error.toFixed(3)),
    el("td.figure", {}, result.images_per_second.toFixed(1)),
  );
}

function scoreTable(results) {
  const headings = HEADINGS.map((text) => el("th", { scope: "col" }, text));
  return el(
    "div.scores",
    { role: "region", "aria-label": "Scores", tabindex: 0 },
    el(
      "table",
      {},
      el("thead", {}, el("tr", {}, headings)),
      el("tbody", {}, results.map(scoreRow)),
    ),
  );
}

export function resultCard({ id, title, description, images, classes, ...found }) {
  const report = `/benchmarks/${id}/report`;
  const size = `${count(images, "image")} in ${count(classes.length, "class", "classes")}`;
  return el(
    "section.card.stack",
    { "aria-label": "Result" },
    el("div", {}, el("h2", {}, title), el("p.muted", {}, `${size}. ${description}`)),
    scoreTable(found.results),
    found.comparisons.map(({ summary }) => el("p", {}, summary)),
    found.notes.map((note) => el("p.notice.warning", {}, note)),
    found.skipped.length > 0 &&
      el("p.muted", {}, `Left out ${count(found.skipped.length, "file")}, as the report lists.`),
    el(
      "div.row",
      {},
      el("a.button.primary", { href: report }, "Read the full report"),
      download(report, `benchmark-${id}.html`, "Download HTML"),
      download(`/benchmarks/${id}`, `benchmark-${id}.json`, "Download JSON"),
    ),
    el("p.muted", {}, "The report adds each class, the confusion matrix and pictures of mistakes."),
  );
}

function download(href, file, text) {
  return el("a.button.icon-download", { href, download: file }, text);
}
