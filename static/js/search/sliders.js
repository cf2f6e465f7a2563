import { setOptions } from "../shared/controls.js";
import { byId, el, fill } from "../shared/dom.js";
import { slider } from "../shared/slider.js";
import { limits } from "./limits.js";
import { libraryScales } from "./scales.js";

const WEIGHTS = [0.25, 0.5, 1, 2, 4];

/** `edit(query => …)` changes the search at once, and `settle(key)` records it in the address. */
export function sliderPanel(container, attributes, { edit, settle }) {
  const scales = libraryScales();
  const values = new Map();
  const rows = attributes.map((attribute) => {
    const row = sliderRow(attribute, {
      // Sliders play no part in plain similarity, so touching one goes back to them.
      edit: (alter) =>
        edit((query) => {
          query.delete("descriptor");
          alter(query);
        }),
      onSettle: () => settle(attribute.key),
    });
    scales.attach(attribute.key, row.node);
    return row;
  });
  fill(
    container,
    rows.map(({ node }) => node),
  );
  byId("ranges").addEventListener("click", ({ target }) => {
    const limiting = container.classList.toggle("limiting");
    target.ariaPressed = String(limiting);
    byId("panel-title").textContent = limiting ? "Keep only between…" : "How should it look?";
  });

  /** `resolved` holds the numbers that the server read from pole words such as roughness=rough. */
  function show(query, resolved) {
    values.clear();
    for (const { key } of attributes) {
      const written = query.get(key)?.trim();
      const value = written && (Number.isFinite(Number(written)) ? Number(written) : resolved[key]);
      if (value) values.set(key, value);
    }
    for (const row of rows) row.show(query, values);
    scales.follow(query);
  }
  return { show, refresh: scales.refresh, values: () => Object.fromEntries(values) };
}

export function release(query, key) {
  query.delete(key);
  query.delete(`weight.${key}`);
}

export function setValues(query, values) {
  for (const [key, value] of Object.entries(values)) query.set(key, Number(value.toFixed(2)));
}

function sliderRow(attribute, { edit, onSettle }) {
  const { key, name } = attribute;
  const weightKey = `weight.${key}`;
  const weight = el("select.slider-weight", {
    "aria-label": `Weight of ${name}`,
    title: "How much this attribute counts",
    onchange() {
      edit((query) =>
        weight.value === "1" ? query.delete(weightKey) : query.set(weightKey, weight.value),
      );
      onSettle();
    },
  });
  const range = limits(attribute, { edit, onSettle });
  const target = slider(attribute, {
    onChange: (value) => edit((query) => (value ? query.set(key, value) : release(query, key))),
    onSettle,
    extras: [range.nodes, weight],
  });

  function show(query, values) {
    const chosen = Number(query.get(weightKey) ?? 1);
    const weights = [...new Set([...WEIGHTS, chosen])].sort((a, b) => a - b);
    target.show(values.get(key) ?? null);
    range.show(query);
    weight.hidden = !values.has(key);
    setOptions(
      weight,
      weights.map((each) => [String(each), `weight ${each}`]),
      String(chosen),
    );
  }
  return { node: target.node, show };
}
