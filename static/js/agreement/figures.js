// The parts that every table of statistics is made of.
import { el } from "../shared/dom.js";

export const SIGNIFICANT = 0.05;

export function decimal(value, digits = 2) {
  const exactly = { minimumFractionDigits: digits, maximumFractionDigits: digits };
  return value.toLocaleString("en", { ...exactly, signDisplay: "negative" }).replace("-", "−");
}

export function range([low, high]) {
  return `${decimal(low)} to ${decimal(high)}`;
}

export function pValue(p) {
  return p < 0.001 ? "p < .001" : `p = ${p.toFixed(3).replace(/^0/, "")}`;
}

export function undefinedCell(reason) {
  return el("td", { title: reason }, el("span.muted", { role: "img", "aria-label": "No value" }, "–"));
}

export function attributeHeading({ name, low, high }) {
  return el("th", { scope: "row" }, name, el("small", {}, `1 ${low} – 9 ${high}`));
}

/** It scrolls by keyboard too, where it is wider than the page. */
export function table(label, headings, rows, style = "") {
  const head = el(
    "tr",
    {},
    headings.map((heading) => el("th", { scope: "col" }, heading)),
  );
  return el(
    "div.scroller",
    { role: "region", "aria-label": `${label}, as a table`, tabindex: 0 },
    el(`table${style}`, {}, el("thead", {}, head), el("tbody", {}, rows)),
  );
}

/** Draws what the text beside it says, on a line from `ends[0]` to `ends[1]`. */
export function gauge(value, { ends = [0, 1], interval, ticks = [], open, wide } = {}) {
  function placed(style, places) {
    const node = el(`span.${style}`);
    for (const [name, place] of Object.entries(places)) {
      const share = (place - ends[0]) / (ends[1] - ends[0]);
      node.style.setProperty(`--${name}`, Math.min(Math.max(share, 0), 1));
    }
    return node;
  }
  return el(
    wide ? "span.gauge.wide" : "span.gauge",
    { "aria-hidden": "true" },
    ticks.map((at) => placed("tick", { at })),
    interval && placed("span", { from: interval[0], to: interval[1] }),
    placed(open ? "point.open" : "point", { at: value }),
  );
}
