import { el } from "../shared/dom.js";
import { number } from "../shared/format.js";

export function methodsTable(label, methods, ks, k, withMissing) {
  const paired = "perceptual" in methods;
  const headings = [
    "Method",
    el("th.bar", { "aria-hidden": "true" }),
    ...ks.map((each) => `PAP@${each}`),
    paired && `Perceptual's lead at ${k}`,
    withMissing && `Missing at ${k}`,
  ];
  const rows = Object.values(methods).map((method) => [
    method.name,
    bar(method.pap[k]),
    ...ks.map((each) => figure(method, each)),
    paired && (method.behind_perceptual ? figure(method.behind_perceptual, k) : el("td")),
    withMissing && el("td", {}, number(method.missing[k])),
  ]);
  return table(label, headings, rows);
}

export function attributesTable(group, k) {
  const methods = Object.values(group.methods);
  const rows = Object.entries(group.attributes).map(([key, name]) => [
    name,
    ...methods.map((method) => el("td", {}, share(method.attributes[key].pap[k]))),
  ]);
  return table("PAP by attribute", ["Attribute", ...methods.map(({ name }) => name)], rows);
}

export function groupsTable(groups, k) {
  const rows = groups.map(({ group_name: name, methods, raters }) => [
    name,
    el("td", {}, raters ?? "–"),
    figure(methods.perceptual, k),
    figure(methods.chance, k),
    figure(methods.chance.behind_perceptual, k),
  ]);
  return table("PAP by group", ["Group", "Raters", `PAP@${k}`, "Chance", "Lead"], rows);
}

function table(label, headings, rows) {
  const heading = (text) => (typeof text === "string" ? el("th", { scope: "col" }, text) : text);
  const row = ([name, ...cells]) => el("tr", {}, el("th", { scope: "row" }, name), cells);
  return el(
    "div.sideways",
    { role: "region", "aria-label": label, tabindex: 0 },
    el(
      "table.scores",
      {},
      el("thead", {}, el("tr", {}, headings.map(heading))),
      el("tbody", {}, rows.map(row)),
    ),
  );
}

function figure({ pap, interval }, k) {
  const range = interval[k] && el("span.muted", {}, interval[k].map(share).join(" to "));
  return el("td", {}, share(pap[k]), range);
}

function bar(value) {
  const filled = el("div");
  filled.style.setProperty("--share", `${100 * (value ?? 0)}%`);
  return el("td.bar", { "aria-hidden": "true" }, filled);
}

function share(value) {
  return value === null ? "–" : (100 * value).toFixed(1);
}
