import { el } from "../shared/dom.js";
import { field } from "./parts.js";

const ATTRIBUTE_WORDS = { name: "Name", low: "Word for 1", high: "Word for 9" };
const LONG_TEXT = 45;

/** Inputs for [key, label, usual text] entries. Reading gives the texts that differ from the usual. */
function overrides(name, entries, own = {}) {
  const inputs = entries.map(([key, , usual]) => {
    const long = usual.length > LONG_TEXT || own[key]?.includes("\n") || key === "definition";
    const input = el(long ? "textarea" : "input", { name, dir: "auto", autocomplete: "off" });
    input.value = own[key] ?? usual;
    return input;
  });
  const nodes = entries.map(([, label], index) => field(label, inputs[index]));
  const read = () =>
    Object.fromEntries(
      entries
        .map(([key], index) => [key, inputs[index].value])
        .filter(([, value], index) => value !== entries[index][2]),
    );
  return { nodes, read };
}

function textsField(design, { defaults }) {
  const label = (key) => key[0].toUpperCase() + key.slice(1).replaceAll("_", " ");
  const entries = Object.entries(defaults.texts).map(([key, usual]) => [key, label(key), usual]);
  const { nodes, read } = overrides("texts", entries, design.texts);
  const note = el("p.muted.wide", {}, "The page fills in the words in {braces}.");
  return { name: "texts", node: [note, ...nodes], read };
}

function wordingField(design, { attributes }) {
  const words = Object.entries({ ...ATTRIBUTE_WORDS, definition: "Definition" });
  const parts = attributes.map((attribute) => {
    const entries = words.map(([key, label]) => [key, label, attribute[key] ?? ""]);
    return { attribute, ...overrides("wording", entries, design.wording[attribute.key]) };
  });
  const group = ({ attribute, nodes }) =>
    el("fieldset.wide", {}, el("legend", {}, attribute.name), nodes);
  const read = () =>
    Object.fromEntries(
      parts
        .map((part) => [part.attribute.key, part.read()])
        .filter(([, changed]) => Object.keys(changed).length),
    );
  return { name: "wording", node: parts.map(group), read };
}

function groupLabelsField(design, { groups }) {
  const entries = groups.map(({ key, name }) => [key, `Answer that means “${name}”`, name]);
  const { nodes, read } = overrides("group_labels", entries, design.group_labels);
  return { name: "group_labels", node: nodes, read };
}

export function wordingSections(choices) {
  const given = (make) => (design) => make(design, choices);
  return {
    "Consent, instructions and other texts": [given(textsField)],
    "Words for attributes and groups": [given(groupLabelsField), given(wordingField)],
  };
}
