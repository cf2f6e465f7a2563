import { el } from "../shared/dom.js";
import { groupName } from "../shared/groups.js";
import * as figures from "./figures.js";

const { SIGNIFICANT, attributeHeading, decimal, gauge, pValue, range, table } = figures;

export function differenceTables({ groups, attributes, items }) {
  if (!items.length) return el("p.muted", {}, "A comparison needs ratings from two groups.");
  const sizes = items.flatMap((item) => item.interval ?? item.difference ?? 0).map(Math.abs);
  const widest = Math.max(0.5, ...sizes);

  function line(item) {
    const heading = attributeHeading(attributes.find(({ key }) => key === item.attribute));
    const { difference, interval, first_mean: first, second_mean: second, p_holm: p } = item;
    const shown = (value) => (value === null ? "" : decimal(value));
    const differs = p !== null && p < SIGNIFICANT;
    const drawn = { ends: [-widest, widest], ticks: [0], interval, open: !differs, wide: true };
    return el(
      "tr",
      {},
      heading,
      [shown(first), shown(second)].map((mean) => el("td", {}, mean)),
      el("td", {}, shown(difference), " ", interval && el("small", {}, range(interval))),
      el("td", {}, difference !== null && gauge(difference, drawn)),
      item.undefined
        ? el("td.words.muted", {}, `Undefined. ${item.undefined}`)
        : el("td", {}, el(differs ? "strong" : "span", {}, pValue(p))),
      el("td", {}, item.textures),
    );
  }

  function pair(rows) {
    const [first, second] = [rows[0].first, rows[0].second].map((key) => groupName(groups, key));
    const title = `${first} less ${second}`;
    const headings = ["Attribute", first, second, "Difference", title, "Holm's test", "Textures"];
    return table(title, headings, rows.map(line));
  }

  return [
    [...Map.groupBy(items, ({ first, second }) => `${first} ${second}`).values()].map(pair),
    el(
      "p.muted",
      {},
      "Means and differences are in points of the 1 to 9 scale, over the textures that both groups rated. ",
      "Each 95% interval allows for the choice of raters and of textures. ",
      "A filled point differs at .05 after Holm's correction for all these tests.",
    ),
  ];
}
