import { el } from "../shared/dom.js";
import { HIGHEST, LOWEST } from "../shared/scale.js";
import { poleWords } from "./instructions.js";
import { say } from "./texts.js";

// Not every phone marks a second tap as the end of a double click.
const DOUBLE_TAP_MS = 350;
const ECHO = [[{ filter: "invert(1)" }, { filter: "invert(1)" }], 120];

/** The buttons for an attribute's scale, or for yes and no. `onChoose(value, input, time)`. */
export function choiceRow(attribute, onChoose) {
  const choices = attribute ? scaleChoices(attribute) : verdictChoices();
  let pointer = null;
  let lastTap = { value: null, time: 0 };

  function onClick({ value }, { detail, timeStamp: time }) {
    const input = detail === 0 ? "key" : pointer === "mouse" ? "mouse" : "touch";
    if (input === "touch") {
      const again = value === lastTap.value && time - lastTap.time < DOUBLE_TAP_MS;
      lastTap = { value, time };
      if (again) return;
    }
    onChoose(value, input, time);
  }

  const buttons = new Map(
    choices.map((choice) => [
      choice.value,
      el(
        "button",
        {
          type: "button",
          "aria-label": choice.label,
          "aria-keyshortcuts": choice.key,
          onpointerdown: ({ pointerType }) => (pointer = pointerType),
          onclick: (event) => onClick(choice, event),
        },
        choice.content,
      ),
    ]),
  );

  /** A digit counts by its place too, since some keyboards need Shift for it. */
  function valueOf({ key, code }) {
    const pressed = [key.toUpperCase(), code.replace(/^Digit/, "")];
    return choices.find((choice) => pressed.includes(choice.key))?.value ?? null;
  }

  const row = el("div.choices", { role: "group", "aria-labelledby": "question" }, [
    ...buttons.values(),
  ]);
  return {
    node: el("div.answer", {}, row, attribute && poleWords(attribute)),
    valueOf,
    echo: (value) => buttons.get(value).animate(...ECHO),
  };
}

function scaleChoices({ low, high }) {
  const words = { [LOWEST]: low, [HIGHEST]: high };
  return Array.from({ length: HIGHEST - LOWEST + 1 }, (_, index) => {
    const value = LOWEST + index;
    const label = words[value] && say("pole", { value, word: words[value] });
    return { value, label, key: String(value), content: String(value) };
  });
}

function verdictChoices() {
  return Object.entries({ yes: 1, no: 0 }).map(([name, value]) => {
    const key = say(`${name}_key`).toUpperCase();
    return { value, key, label: say(name), content: [say(name), el("kbd", {}, key)] };
  });
}
