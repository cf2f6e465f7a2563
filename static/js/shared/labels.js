/** The labels used in the named collections, or in all of them when none is named. */
export function labelsIn(collections, names) {
  const labels = collections
    .filter(({ name }) => !names.length || names.includes(name))
    .flatMap((collection) => collection.labels.map(({ name }) => name));
  return [...new Set(labels)].sort((first, second) => first.localeCompare(second));
}
