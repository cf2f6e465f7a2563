import { facts } from "../shared/controls.js";
import { el } from "../shared/dom.js";
import { number, percent } from "../shared/format.js";

const VERDICTS = { good: "Good", fair: "Fair", poor: "Poor", unchecked: "Unchecked" };
const METHODS = { prior: "built-in", learned: "learned", none: "none yet" };
const FEATURES = { backbone: "a neural network's features", measures: "image measures alone" };
const MEANINGS = [
  ["Correlation", "How closely the estimates follow the ratings: 1 is perfect, and 0 is chance."],
  ["Typical error", "How far off an estimate is on average, in points of the 1 to 9 scale."],
  ["80% interval", "The margin around an estimate, and the share of ratings that fell inside it."],
];

export function overview({ attributes, refitting, features }) {
  const tally = Object.keys(VERDICTS)
    .map((verdict) => [attributes.filter((each) => each.verdict === verdict).length, verdict])
    .filter(([total]) => total)
    .map((pair) => pair.join(" "));
  return [
    tally.join(", "),
    features && `learning from ${FEATURES[features]}`,
    refitting && "new ratings are being learned now…",
  ]
    .filter(Boolean)
    .join(" · ");
}

/** Attributes with nothing to tell them apart share a row, as all do before the first rating. */
export function verdictList({ attributes }) {
  const alike = Map.groupBy(attributes, ({ key, correlation, reason, rated_textures: rated }) =>
    correlation === null ? `${rated} ${reason}` : key,
  );
  const measured = attributes.some(({ correlation }) => correlation !== null);
  const rows = [...alike.values()].sort(
    ([first], [second]) => (first.correlation === null) - (second.correlation === null),
  );
  return [el("ul.verdicts", { role: "list" }, rows.map(row)), measured && facts(MEANINGS)];
}

function row(attributes) {
  const [first] = attributes;
  return el(
    "li",
    {},
    el(`span.verdict.${first.verdict}`, {}, VERDICTS[first.verdict]),
    el("h3", {}, attributes.map(({ name }) => name).join(", ")),
    el("p.muted", {}, first.reason),
    first.correlation !== null && figures(first),
  );
}

function figures({ method, correlation, error, margin, coverage, ...rest }) {
  const { rated_textures: rated, prior_correlation: before } = rest;
  const improved = method === "learned" && before !== null;
  const entries = [
    ["Correlation", correlation.toFixed(2), improved && `built-in ${before.toFixed(2)}`],
    error !== null && ["Typical error", error.toFixed(1), "points"],
    margin !== null && [
      "80% interval",
      `± ${margin.toFixed(1)}`,
      coverage !== null && `held ${percent(coverage)}`,
    ],
    ["Rated textures", number(rated)],
    ["Estimator", METHODS[method]],
  ];
  const entry = ([term, value, aside]) =>
    el("div", {}, el("dt", {}, term), el("dd.figure", {}, value, aside && el("span", {}, aside)));
  return el("dl.figures", {}, entries.filter(Boolean).map(entry));
}
