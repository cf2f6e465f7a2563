import { el, fill } from "./dom.js";

export function button(text, onclick, style = "") {
  return el(`button${style}`, { type: "button", onclick }, text);
}

export function iconButton(icon, label, onclick) {
  return el(`button.quiet.icon-${icon}`, {
    type: "button",
    "aria-label": label,
    title: label,
    onclick,
  });
}

/** Sets [value, text] choices. Unchanged ones are left alone, or an open menu would close. */
export function setOptions(select, choices, chosen = select.value) {
  const current = [...select.options].map((option) => [option.value, option.textContent]);
  if (JSON.stringify(current) !== JSON.stringify(choices)) {
    fill(
      select,
      choices.map(([value, text]) => el("option", { value }, text)),
    );
  }
  select.selectedIndex = Math.max(
    0,
    choices.findIndex(([value]) => value === chosen),
  );
}

let segmentedCount = 0;

/** A row of radio buttons, from [value, text] choices. */
export function segmented(label, choices, onChoose) {
  // Two with one name would share a single choice.
  const name = `${label} ${++segmentedCount}`;
  const inputs = choices.map(([value]) =>
    el("input", { type: "radio", name, value, onchange: () => onChoose(value) }),
  );
  const node = el(
    "div.segmented",
    { role: "radiogroup", "aria-label": label },
    choices.map(([, text], index) => el("label", {}, inputs[index], text)),
  );
  function show(chosen) {
    for (const input of inputs) input.checked = input.value === String(chosen);
  }
  return { node, show };
}

export function facts(pairs) {
  return el(
    "dl.facts",
    {},
    pairs.map(([term, value]) => [el("dt", {}, term), el("dd", {}, value)]),
  );
}
