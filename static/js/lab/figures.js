import { el } from "../shared/dom.js";
import { number, percent } from "../shared/format.js";
import { groupTitle, row, table } from "./parts.js";

const COUNTS = {
  finished: "Finished",
  active: "Rating now",
  abandoned: "Abandoned",
  invited: "Not started",
  excluded: "Excluded",
};

export function totalList(counts) {
  const total = ([key, label]) =>
    el("div.card", {}, el("dt", {}, label), el("dd.figure", {}, number(counts[key])));
  return Object.entries({ answers: "Answers", ...COUNTS }).map(total);
}

export function groupCoverage({ name, sets, least, median, most, fraction }, target) {
  function square({ set, done, held }) {
    const title = `Set ${set + 1}: ${done} of ${target} finished, ${held} under way`;
    const node = el(
      held ? "li.held" : "li",
      { title },
      el("span", { "aria-hidden": "true" }, String(done)),
      el("span.visually-hidden", {}, title),
    );
    node.style.setProperty("--filled", Math.min(done / target, 1));
    return node;
  }
  return el(
    "section.coverage",
    { "aria-label": name },
    el("div.row.spread", {}, el("h3", {}, name), `${percent(fraction)} of the target`),
    el("progress", { value: fraction, "aria-label": `Coverage of ${name}` }),
    el("ul", { role: "list" }, sets.map(square)),
    el("p.muted", {}, `Raters an image: least ${least}, median ${median}, most ${most}.`),
  );
}

export function agreementTable(cells, { attributes }, { groups }) {
  if (!cells.length) return el("p.muted", {}, "It shows once two people have rated the same set.");
  const keys = [...new Set(cells.map(({ group }) => group))];
  const reasons = [...new Set(cells.map(({ reason }) => reason).filter(Boolean))];
  function figure(attribute, group) {
    const cell = cells.find((each) => each.group === group && each.attribute === attribute);
    return cell?.kendall_w?.toFixed(2) ?? el("span.muted", { title: cell?.reason }, "undefined");
  }
  const line = ({ key, name }) => row(name, ...keys.map((group) => figure(key, group)));
  const headings = ["Attribute", ...keys.map((key) => groupTitle(groups, key))];
  return [
    table("Kendall's W", headings, el("tbody", {}, attributes.map(line))),
    reasons.map((reason) => el("p.muted", {}, `Undefined: ${reason}`)),
  ];
}
