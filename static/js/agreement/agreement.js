import { facts } from "../shared/controls.js";
import { el } from "../shared/dom.js";
import { count } from "../shared/format.js";
import * as figures from "./figures.js";

const { attributeHeading, decimal, gauge, pValue, range, table, undefinedCell } = figures;

const MEASURES = {
  kendall_w: [
    "Kendall's W",
    "How alike the raters' rankings are, from 0 to 1, corrected for ties. Where they saw different sets, it is the mean over the sets, each drawn as a tick. By chance it is 1 divided by the number of raters.",
  ],
  generalized_w: ["Generalized W", "The same idea for tables with gaps. Without gaps it is W."],
  icc: ["ICC(2,1)", "How reliable one rater's answer is, with its 95% interval."],
  icc_mean: ["ICC(2,k)", "How reliable an image's mean is, which is what searches use."],
  krippendorff_alpha: ["Ordinal alpha", "Krippendorff's agreement: 0 is chance, and 1 is perfect."],
  split_half: ["Split-half", "How well the means of two random halves of the raters correlate."],
  repeat_r: ["Repeat r", "How well raters' first and second answers to a question correlate."],
};

export function overview({ raters, excluded_raters: excluded, textures, answers, simulated }) {
  const people = count(raters, simulated ? "simulated rater" : "rater");
  const parts = [people, count(textures, "texture"), count(answers, "rating")];
  return [...parts, excluded && `${count(excluded, "rater")} excluded`].filter(Boolean).join(" · ");
}

export function agreementTable({ attributes }) {
  const rows = Object.values(attributes);
  if (!rows.length) return el("p.muted", {}, "Nobody in this group has rated anything yet.");
  const hasGaps = rows.some((row) => row.kendall_w === null && row.generalized_w !== null);
  const keys = Object.keys(MEASURES).filter((key) => key !== "generalized_w" || hasGaps);
  const line = (row) => el("tr", {}, attributeHeading(row), ...keys.map((key) => cell(row, key)));
  const meanings = facts(keys.map((key) => MEASURES[key]));
  return [
    table("Agreement", ["Attribute", ...keys.map((key) => MEASURES[key][0])], rows.map(line)),
    keys.flatMap((key) => reasons(rows, key)),
    rows.some((row) => row.sets.length > 1) && bySet(rows),
    el("details", {}, el("summary", {}, "What the measures mean"), meanings),
  ];
}

function cell(row, key) {
  if (row[key] === null) return undefinedCell(row.undefined[key]);
  const [interval, p] = [row[`${key}_interval`], row[key.replace(/_w$/, "_p")]];
  const aside = key.endsWith("_w") ? pValue(p) : interval && range(interval);
  const sets = key === "kendall_w" && row.sets.length > 1 ? row.sets : [];
  const ticks = sets.map(({ w }) => w).filter((w) => w !== null);
  const text = [decimal(row[key]), aside && [" ", el("small", {}, aside)]];
  return el("td", {}, ...text, gauge(row[key], { interval, ticks }));
}

function reasons(rows, key) {
  const lacking = rows.filter((row) => row[key] === null);
  return [...Map.groupBy(lacking, (row) => row.undefined[key])].map(([reason, which]) => {
    const names = which.length < rows.length ? ` for ${which.map((r) => r.name).join(", ")}` : "";
    return el("p.muted", {}, `${MEASURES[key][0]} is undefined${names}. ${reason}`);
  });
}

function bySet(rows) {
  const line = (name, { set, raters, textures, w, p }) =>
    el(
      "tr",
      {},
      el("th", { scope: "row" }, name),
      [set, raters, textures].map((figure) => el("td", {}, figure)),
      w === null ? undefinedCell() : el("td", {}, decimal(w), " ", el("small", {}, pValue(p))),
    );
  const lines = rows.flatMap(({ name, sets }) => sets.map((set) => line(name, set)));
  const sets = table("W in each set", ["Attribute", "Set", "Raters", "Textures", "W"], lines);
  return el("details", {}, el("summary", {}, "W in each set"), sets);
}
