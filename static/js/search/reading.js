import { get } from "../shared/api.js";
import { setValues } from "./sliders.js";

/** What `words` ask for, going on from the sliders' `present` values. */
export function readWords(words, present) {
  const start = Object.entries(present).map(([key, value]) => [`start.${key}`, value]);
  return get("/retrieve", [...start, ["words", words], ["k", 1]]);
}

/** Writes the values and colours that the server read into the search. */
export function applyReading(search, { query, colours }) {
  setValues(search, query);
  if (colours.length) search.delete("colour");
  for (const colour of colours) search.append("colour", colour);
}
