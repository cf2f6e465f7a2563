import { button } from "../shared/controls.js";
import { el } from "../shared/dom.js";
import { HIGHEST, LOWEST, placed } from "../shared/scale.js";

// Also keeps one handle from covering the other.
const STEP = 0.5;

export function isLimit(name) {
  return /^(min|max)\./.test(name);
}

/** The two handles of an attribute's range filter, which share the track of its slider. */
export function limits({ key, name }, { edit, onSettle }) {
  const [minKey, maxKey] = [`min.${key}`, `max.${key}`];
  const lower = handle(`Lowest ${name}`, () =>
    set(minKey, Math.min(lower.valueAsNumber, upper.valueAsNumber - STEP), LOWEST),
  );
  const upper = handle(`Highest ${name}`, () =>
    set(maxKey, Math.max(upper.valueAsNumber, lower.valueAsNumber + STEP), HIGHEST),
  );
  const band = el("i.band");
  const remove = button("", clear, ".limits.figure");

  function handle(label, oninput) {
    const scale = { type: "range", min: LOWEST, max: HIGHEST, step: STEP };
    return el("input.limit", { ...scale, "aria-label": label, oninput, onchange: onSettle });
  }

  function set(parameter, value, end) {
    edit((query) => (value === end ? query.delete(parameter) : query.set(parameter, value)));
  }

  function clear() {
    edit((query) => [minKey, maxKey].forEach((parameter) => query.delete(parameter)));
    onSettle();
    [...band.parentNode.querySelectorAll("input")].find((input) => input.checkVisibility()).focus();
  }

  function show(query) {
    const from = Number(query.get(minKey)) || LOWEST;
    const to = Number(query.get(maxKey)) || HIGHEST;
    [lower.value, upper.value] = [from, to];
    placed(band, from, to);
    band.hidden = remove.hidden = !query.has(minKey) && !query.has(maxKey);
    remove.textContent = `${from}–${to}`;
    remove.ariaLabel = remove.title = `Remove the range ${from}–${to} of ${name}`;
  }
  return { nodes: [band, lower, upper, remove], show };
}
