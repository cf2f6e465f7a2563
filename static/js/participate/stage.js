import { button } from "../shared/controls.js";
import { byId, el, fill, setText } from "../shared/dom.js";
import { say } from "./texts.js";

let stage = byId("stage");
let screen = new AbortController();
const halting = new AbortController();

/** Aborts once this tab has stopped for good. */
export const halted = halting.signal;

/** Replaces the screen. The signal that it returns aborts when the next screen comes. */
export function show(node) {
  screen.abort();
  screen = new AbortController();
  fill(stage, node);
  if (!halted.aborted) {
    scrollTo(0, 0);
    node.querySelector("h1")?.focus({ preventScroll: true });
  }
  return AbortSignal.any([screen.signal, halted]);
}

/** Shows a last screen. Whatever is still under way draws on a stage that nobody sees. */
export function halt(node) {
  if (halted.aborted) return;
  show(node);
  halting.abort();
  stage = el("main");
  setStatus("");
}

export function sheet(title, ...content) {
  return el("section.sheet.stack", {}, el("h1", { tabindex: -1 }, title), ...content);
}

export function prose(text) {
  return text && el("p.prose", {}, text);
}

export function actions(...buttons) {
  return el("div.row", {}, buttons);
}

/** Resolves when the participant goes on. */
export function read(title, ...content) {
  return new Promise((resolve) => {
    show(sheet(title, ...content, actions(button(say("continue"), resolve, ".primary"))));
  });
}

export function setStatus(text) {
  setText(byId("status"), text);
}

/** The second half of a double click, or a held key, would act on the screen that follows. */
export function ignoreRepeats() {
  function swallow(event) {
    event.preventDefault();
    event.stopPropagation();
  }
  const isButton = ({ target }) => target.closest?.("button");
  addEventListener("click", (event) => event.detail > 1 && isButton(event) && swallow(event), true);
  addEventListener(
    "keydown",
    (event) => event.repeat && event.key === "Enter" && swallow(event),
    true,
  );
}
