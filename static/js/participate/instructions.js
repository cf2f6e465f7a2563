import { button } from "../shared/controls.js";
import { el, setText } from "../shared/dom.js";
import { HIGHEST, LOWEST } from "../shared/scale.js";
import { illustration } from "./pictures.js";
import { actions, prose, read, sheet, show } from "./stage.js";
import { say } from "./texts.js";

export async function instruct({ kind, attributes }) {
  const judging = kind === "judging";
  await read(
    say("instructions_title"),
    prose(say(judging ? "judging_instructions" : "instructions")),
    prose(say("display_notes")),
  );
  if (judging) return;
  const entry = (attribute) =>
    el("section.attribute", {}, el("h2", {}, attribute.name), explanation(attribute));
  await read(say("attributes_title"), prose(say("attributes_intro")), attributes.map(entry));
}

export function poleWords({ low, high }) {
  return el(
    "div.poles",
    {},
    el("span", {}, say("pole", { value: LOWEST, word: low })),
    el("span", {}, say("pole", { value: HIGHEST, word: high })),
  );
}

function explanation(attribute) {
  const { definition, examples, low, high } = attribute;
  const example = (url, index) =>
    illustration(
      url,
      say("example_image", { number: index + 1, total: examples.length, low, high }),
    );
  return el(
    "div.explanation",
    {},
    prose(definition),
    el("div.examples", {}, examples.map(example)),
    poleWords(attribute),
  );
}

/** The screen before a block: a break of `seconds`, and a reminder of what comes next. */
export function showBlockStart({ attribute, heading, seconds, onStart, onUndo }) {
  let left = Math.ceil(seconds);
  const start = button("", () => left <= 0 && onStart(), ".primary");
  const shown = show(
    sheet(
      heading,
      seconds > 0 && prose(say("break")),
      attribute && explanation(attribute),
      actions(start, onUndo && button(say("undo"), onUndo)),
    ),
  );

  function tick() {
    start.ariaDisabled = left > 0 ? "true" : null;
    setText(start, left > 0 ? say("continue_in", { seconds: left }) : say("continue"));
  }
  function onKey({ key, repeat, target }) {
    if (repeat) return;
    if (key === "Backspace") onUndo?.();
    else if (key === "Enter" && !target.closest("button")) start.click();
  }
  const timer = setInterval(() => tick(left--), 1000);
  tick();
  shown.addEventListener("abort", () => clearInterval(timer));
  addEventListener("keydown", onKey, { signal: shown });
}
