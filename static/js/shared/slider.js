import { iconButton } from "./controls.js";
import { el } from "./dom.js";
import { MIDDLE, share } from "./scale.js";
import { watchRange } from "./touch.js";

// A drag moves in tenths, which would take eighty presses from end to end.
const ARROW_STEPS = { ArrowLeft: -0.5, ArrowDown: -0.5, ArrowRight: 0.5, ArrowUp: 0.5 };

/**
 * One attribute's slider. `onChange` gets its value (null for off) at every move, and `onSettle`
 * is called when the user lets go. While off, it stands at `resting` and reads `offText`.
 */
export function slider({ name, low, high, definition }, options) {
  const { onChange, onSettle = () => {}, extras } = options;
  const { resting = MIDDLE, offText = "off", offAction = "Turn off" } = options;
  let current = null;
  const range = el("input.slider-target", {
    type: "range",
    min: 1,
    max: 9,
    step: 0.1,
    "aria-label": `${name}, from 1 ${low} to 9 ${high}`,
    "aria-description": "Arrow keys or Enter turn it on. Delete turns it off.",
    onchange: onSettle,
    // Pressing the thumb without moving it fires no input event.
    onclick: turnOn,
    onkeydown: pressKey,
    onkeyup: (event) => event.key in ARROW_STEPS && onSettle(),
  });
  watchRange(range, { onMove: onChange, onTap: settle, onScroll: () => show(current) });
  const readout = el("span.slider-value.figure", { "aria-hidden": "true" });
  const off = iconButton("close", `${offAction} ${name}`, () => {
    settle(null);
    range.focus();
  });
  const node = el(
    "div.slider",
    {},
    el("span.slider-name", { title: definition }, name),
    readout,
    range,
    el("div.poles", { "aria-hidden": "true" }, el("span", {}, low), el("span", {}, high)),
    extras,
    off,
  );

  function settle(value) {
    onChange(value);
    onSettle();
  }

  function turnOn() {
    if (current === null) settle(range.value);
  }

  function pressKey(event) {
    if (event.altKey || event.ctrlKey || event.metaKey) return;
    if (event.key in ARROW_STEPS) {
      range.valueAsNumber += ARROW_STEPS[event.key];
      onChange(range.value);
    } else if (event.key === "Enter" || event.key === " ") turnOn();
    else if (event.key === "Delete" || event.key === "Backspace") settle(null);
    else return;
    event.preventDefault();
  }

  function show(value) {
    const on = value !== null;
    current = value;
    range.value = value ?? resting;
    readout.textContent = on ? value.toFixed(1) : offText;
    range.ariaValueText = readout.textContent;
    off.hidden = !on;
    node.classList.toggle("on", on);
    node.style.setProperty("--at", share(range.valueAsNumber));
  }

  return { node, show };
}
