import { setOptions } from "../shared/controls.js";
import { el } from "../shared/dom.js";
import { count } from "../shared/format.js";
import { field } from "./parts.js";

const QUESTIONS = { age: "Age", gender: "Gender", major: "Field of study", vision: "Vision" };

// Each of these makes {name, node, read} for one field of a design.

const amount = (name, label, hint, placeholder) => (design) => {
  const step = ["size_mm", "abandon_minutes"].includes(name) && "any";
  const attributes = { name, type: "number", value: design[name], step, placeholder };
  const input = el("input", { ...attributes, required: !placeholder });
  const read = () => (input.value ? input.valueAsNumber : null);
  return { name, node: field(label, input, hint), read };
};

const text = (name, label, hint, placeholder) => (design) => {
  const attributes = { name, value: design[name], placeholder, autocomplete: "off" };
  const input = el("input", { ...attributes, required: !placeholder });
  return { name, node: field(label, input, hint), read: () => input.value.trim() || null };
};

const toggle = (name, label) => (design) => {
  const input = el("input", { name, type: "checkbox", checked: design[name] });
  return { name, node: el("label.check.wide", {}, input, label), read: () => input.checked };
};

const menu = (name, label, choices) => (design) => {
  const select = el("select", { name });
  setOptions(select, choices, design[name] ?? "");
  return { name, node: field(label, select), read: () => select.value || null };
};

/** With none ticked, the value is `none`. */
const several =
  (name, legend, choices, none = []) =>
  (design) => {
    const boxes = choices.map(([value]) =>
      el("input", { name, type: "checkbox", value, checked: design[name].includes(value) }),
    );
    const labels = choices.map(([, label], index) => el("label.check", {}, boxes[index], label));
    function read() {
      const ticked = boxes.filter((box) => box.checked).map((box) => box.value);
      const inPlace = design[name].filter((key) => ticked.includes(key));
      return ticked.length ? [...new Set([...inPlace, ...ticked])] : none;
    }
    return { name, node: el("fieldset.wide", {}, el("legend", {}, legend), labels), read };
  };

export function collectionField({ collections }) {
  const entry = ({ name, textures }) => [name, `${name} (${count(textures, "texture")})`];
  return menu("collection", "Collection", [["", "The whole library"], ...collections.map(entry)]);
}

export function designSections({ attributes, groups }) {
  const named = (items) => items.map(({ key, name }) => [key, name]);
  const groupsLegend = "Groups (with none ticked, nobody is asked and all are pooled)";
  return {
    Stimuli: [
      amount("stimuli", "Number of stimuli", "Picked to differ from each other.", "Up to 300"),
      amount("size", "Side in pixels"),
      amount("examples_per_attribute", "Examples for each attribute"),
      amount("seed", "Random seed", "Another seed picks other stimuli."),
      toggle("grey", "Show the stimuli in grey"),
    ],
    Procedure: [
      amount("set_size", "Images in a set"),
      amount("sets_per_participant", "Sets for each participant"),
      amount("target_ratings", "Target ratings", "For each image, in each group."),
      amount("repeats", "Repeats in each block", "They measure a rater's consistency."),
      amount("practice_trials", "Practice trials"),
      amount("break_seconds", "Shortest break in seconds"),
      several("attributes", "Attributes", named(attributes)),
    ],
    Participants: [
      several("groups", groupsLegend, named(groups), ["all"]),
      several("questions", "Background questions", Object.entries(QUESTIONS)),
    ],
    Display: [
      amount("min_screen_width", "Least screen width", "In pixels. 0 lets phones in."),
      amount("min_screen_height", "Least screen height"),
      amount("size_mm", "Side in millimetres", "Calibrates each screen with a bank card.", "Off"),
    ],
    Recruitment: [
      text("completion_code", "Completion code"),
      text("completion_url", "Address to return to", "{code} stands for the code.", "None"),
      amount("abandon_minutes", "Idle minutes", "After these, unfinished sets are dealt again."),
      toggle("open_link", "Offer one open link for everybody"),
      toggle("prolific", "Admit only people from Prolific by it, and send them back there"),
    ],
    Language: [
      text("language", "Language tag", "Such as en, de or zh-Hans."),
      menu("direction", "Writing direction", [
        ["ltr", "Left to right"],
        ["rtl", "Right to left"],
      ]),
    ],
  };
}
