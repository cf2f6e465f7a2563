import { fill } from "../shared/dom.js";
import { slider } from "./slider.js";

/** `edit(query => …)` changes the search at once, and `settle(key)` records it in the address. */
export function sliderPanel(container, attributes, { edit, settle }) {
  const sliders = attributes.map((attribute) => {
    const { key } = attribute;
    const onChange = (change) => edit((query) => applyChange(query, key, change));
    return { key, ...slider(attribute, { onChange, onSettle: () => settle(key) }) };
  });
  fill(
    container,
    sliders.map(({ node }) => node),
  );

  /** `resolved` holds the numbers that the server read from pole words such as roughness=rough. */
  function show(query, resolved) {
    for (const each of sliders) {
      const written = query.get(each.key)?.trim();
      const value =
        written && (Number.isFinite(Number(written)) ? Number(written) : resolved[each.key]);
      each.show(value || null, Number(query.get(`weight.${each.key}`) ?? 1));
    }
  }
  return { show };
}

function applyChange(query, key, { value, weight }) {
  if (value === null) query.delete(key);
  else if (value) query.set(key, value);
  if (value === null || weight === "1") query.delete(`weight.${key}`);
  else if (weight) query.set(`weight.${key}`, weight);
}
