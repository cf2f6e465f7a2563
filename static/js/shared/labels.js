import { percent } from "./format.js";

function namesIn(collections, names, kind) {
  return collections
    .filter(({ name }) => !names.length || names.includes(name))
    .flatMap((collection) => collection[kind].map(({ name }) => name));
}

/** The labels, given or predicted, in the named collections, or in all when none is named. */
export function labelsIn(collections, names) {
  const labels = ["labels", "predicted"].flatMap((kind) => namesIn(collections, names, kind));
  return [...new Set(labels)].sort((first, second) => first.localeCompare(second));
}

/** Gives the words for a label in a filter, which say when it finds predicted labels. */
export function labelWording(collections, names) {
  const given = new Set(namesIn(collections, names, "labels"));
  const predicted = new Set(namesIn(collections, names, "predicted"));
  return (label) => {
    if (!predicted.has(label)) return label;
    return `${label} (${given.has(label) ? "some predicted" : "predicted"})`;
  };
}

export function predictionSource({ probability, model, version }) {
  return `${percent(probability)} likely, says version ${version} of the model ${model}.`;
}
