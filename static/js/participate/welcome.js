import { button } from "../shared/controls.js";
import { el } from "../shared/dom.js";
import { actions, halt, prose, sheet, show } from "./stage.js";
import { say } from "./texts.js";

const SECONDS_A_TRIAL = 2.5;

/** Resolves only if the participant agrees. */
export function askConsent({ expected_trials: trials }) {
  const minutes = Math.ceil((trials * SECONDS_A_TRIAL) / 60) + 2;
  const decline = () => halt(sheet(say("declined_title"), prose(say("declined"))));
  return new Promise((resolve) => {
    show(
      sheet(
        say("title"),
        prose(say("consent", { trials, minutes })),
        actions(button(say("agree"), resolve, ".primary"), button(say("decline"), decline)),
      ),
    );
  });
}

/** Resolves to {group, background}. Only the group has to be answered. */
export async function askQuestions({ groups, questions }) {
  if (!groups.length && !questions.length) return {};
  const form = el(
    "form.stack",
    {},
    groups.length > 0 && choiceField("group", say("question_group"), groups, true),
    questions.length > 0 && prose(say("background_optional")),
    questions.map(questionField),
    actions(el("button.primary", {}, say("continue"))),
  );
  show(sheet(say("background_title"), form));
  await new Promise((resolve) => {
    form.addEventListener("submit", (event) => resolve(event.preventDefault()));
  });
  const given = new FormData(form);
  const background = questions
    .filter(({ key }) => given.get(key))
    .map(({ key, choices }) => [key, choices.length ? given.get(key) : Number(given.get(key))]);
  return { group: given.get("group"), background: Object.fromEntries(background) };
}

function questionField({ key, label, choices }) {
  if (choices.length) {
    return choiceField(key, label, [...choices, { key: "", label: say("no_answer") }], false);
  }
  const input = el("input", { name: key, type: "number", min: 1, max: 120, autocomplete: "off" });
  return el("label.field", {}, label, input);
}

function choiceField(name, legend, choices, required) {
  const choice = ({ key, label }) =>
    el("label.check", {}, el("input", { type: "radio", name, value: key, required }), label);
  return el("fieldset", {}, el("legend", {}, legend), choices.map(choice));
}
