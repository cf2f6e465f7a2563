import { el } from "../shared/dom.js";
import { count } from "../shared/format.js";
import { placed } from "../shared/scale.js";

/** A group's values for a texture against the search's `target`, searched attributes first. */
export function profile(attributes, { values, raters, intervals }, target, group) {
  const simulated = group?.kind === "simulated";
  const searched = ({ key }) => key in target;
  const rows = attributes
    .filter((attribute) => attribute.key in values || searched(attribute))
    .sort((first, second) => searched(second) - searched(first))
    .map((attribute) => {
      const { key } = attribute;
      const votes = raters[key] && count(raters[key], simulated ? "simulated rater" : "rater");
      return row(attribute, values[key], votes, intervals[key], target[key]);
    });
  if (!rows.length) return el("p.muted", {}, "This texture has no values in this search yet.");
  return [
    el(
      "div.legend",
      { "aria-hidden": "true" },
      el("span", {}, el("i.mark.rated"), simulated ? "Simulated" : "Rated"),
      el("span", {}, el("i.mark.estimate"), "Estimated"),
      Object.keys(intervals).length > 0 && el("span", {}, el("i.interval"), "80% interval"),
      attributes.some(searched) && el("span", {}, el("i.mark.target"), "Your search"),
    ),
    el("ul.profile", { role: "list" }, rows),
  ];
}

function row({ name, low, high }, value, raters, interval, wanted) {
  const known = value !== undefined;
  const searched = wanted !== undefined;
  const estimate = interval?.map((end) => end.toFixed(1)).join("–") ?? "estimate";
  const source = raters || estimate;
  return el(
    "li",
    {},
    el(
      "span.profile-name",
      {},
      name,
      searched && el("span.wanted", {}, ` wanted ${wanted.toFixed(1)}`),
    ),
    el(
      "span.profile-value.figure",
      {},
      interval && el("span.visually-hidden", {}, "estimate, 80% interval "),
      known ? [`${source} · `, el("strong", {}, value.toFixed(1))] : "not rated",
    ),
    el("span.pole", {}, low),
    el(
      "span.scale",
      {},
      interval && placed(el("i.interval"), ...interval),
      known && searched && placed(el("i.gap"), Math.min(value, wanted), Math.max(value, wanted)),
      searched && placed(el("i.mark.target"), wanted),
      known && placed(el(raters ? "i.mark.rated" : "i.mark.estimate"), value),
    ),
    el("span.pole", {}, high),
  );
}
