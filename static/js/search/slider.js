import { iconButton, setOptions } from "../shared/controls.js";
import { el } from "../shared/dom.js";
import { watchRange } from "./touch.js";

const MIDDLE = 5;
const WEIGHTS = [0.25, 0.5, 1, 2, 4];
// A drag moves in tenths, which would take eighty presses from end to end.
const ARROW_STEPS = { ArrowLeft: -0.5, ArrowDown: -0.5, ArrowRight: 0.5, ArrowUp: 0.5 };

/**
 * One attribute's slider. `onChange` gets {value} (null for off) or {weight} at every move,
 * and `onSettle` is called when the user lets go.
 */
export function slider({ name, low, high, definition }, { onChange, onSettle }) {
  let current = null;
  const range = el("input", {
    type: "range",
    min: 1,
    max: 9,
    step: 0.1,
    "aria-label": `${name}, from 1 ${low} to 9 ${high}`,
    "aria-describedby": "slider-keys",
    onchange: onSettle,
    // Pressing the thumb without moving it fires no input event.
    onclick: turnOn,
    onkeydown: pressKey,
    onkeyup: (event) => event.key in ARROW_STEPS && onSettle(),
  });
  watchRange(range, {
    onMove: (value) => onChange({ value }),
    onTap: (value) => settle({ value }),
    onScroll: () => (range.value = current ?? MIDDLE),
  });
  const readout = el("span.slider-value.figure", { "aria-hidden": "true" });
  const weight = el("select.slider-weight", {
    "aria-label": `Weight of ${name}`,
    title: "How much this attribute counts",
    onchange: () => settle({ weight: weight.value }),
  });
  const off = iconButton("close", `Turn off ${name}`, () => {
    settle({ value: null });
    range.focus();
  });
  const node = el(
    "div.slider",
    {},
    el("span.slider-name", { title: definition }, name),
    readout,
    range,
    el("div.poles", { "aria-hidden": "true" }, el("span", {}, low), el("span", {}, high)),
    weight,
    off,
  );

  function settle(change) {
    onChange(change);
    onSettle();
  }

  function turnOn() {
    if (current === null) settle({ value: range.value });
  }

  function pressKey(event) {
    if (event.altKey || event.ctrlKey || event.metaKey) return;
    if (event.key in ARROW_STEPS) {
      range.valueAsNumber += ARROW_STEPS[event.key];
      onChange({ value: range.value });
    } else if (event.key === "Enter" || event.key === " ") turnOn();
    else if (event.key === "Delete" || event.key === "Backspace") settle({ value: null });
    else return;
    event.preventDefault();
  }

  function show(value, chosenWeight) {
    const on = value !== null;
    current = value;
    range.value = value ?? MIDDLE;
    readout.textContent = on ? value.toFixed(1) : "off";
    range.ariaValueText = readout.textContent;
    weight.hidden = off.hidden = !on;
    node.classList.toggle("on", on);
    node.style.setProperty("--at", (range.valueAsNumber - 1) / 8);
    const weights = [...new Set([...WEIGHTS, chosenWeight])].sort((a, b) => a - b);
    setOptions(
      weight,
      weights.map((each) => [String(each), `weight ${each}`]),
      String(chosenWeight),
    );
  }

  return { node, show };
}
