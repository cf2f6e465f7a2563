import { el } from "../shared/dom.js";
import { count } from "../shared/format.js";
import * as figures from "./figures.js";

const { SIGNIFICANT, attributeHeading, decimal, pValue, range, table, undefinedCell } = figures;

export function correlationMatrix({ attributes, items }) {
  if (!items.length) return el("p.muted", {}, "Correlations need ratings of two attributes.");
  const bySecond = Map.groupBy(items, ({ second }) => second);
  const line = (attribute) =>
    el("tr", {}, attributeHeading(attribute), (bySecond.get(attribute.key) ?? []).map(cell));
  const headings = ["Attribute", ...attributes.slice(0, -1).map(({ name }) => name)];
  const reasons = new Set(items.map((item) => item.undefined).filter(Boolean));
  return [
    table("Correlations", headings, attributes.slice(1).map(line), ".matrix"),
    [...reasons].map((reason) => el("p.muted", {}, `Some are undefined. ${reason}`)),
    el(
      "p.muted",
      {},
      "Pearson's r over the textures' mean ratings. A star marks p < .05 after Holm's correction. ",
      "The report lists each interval.",
    ),
  ];
}

function cell({ r, interval, spearman, p_holm: p, textures, undefined: reason }) {
  if (r === null) return undefinedCell(reason);
  const details = [range(interval), `Spearman ${decimal(spearman)}`, pValue(p)];
  const title = [...details, count(textures, "texture")].join(", ");
  const node = el(r < 0 ? "td.negative" : "td", { title }, decimal(r), p < SIGNIFICANT && "*");
  node.style.setProperty("--strength", Math.abs(r));
  return node;
}
