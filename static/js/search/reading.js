import { get } from "../shared/api.js";
import { HIGHEST, LOWEST, MIDDLE } from "../shared/scale.js";
import { setValues } from "./sliders.js";

/** What `words` ask for. They go on from the sliders' `present` values only if they compare. */
export async function readWords(words, present) {
  const afresh = await read(words, []);
  const named = Object.keys(afresh.query);
  // A comparative shows itself by giving another value from another start.
  const elsewhere = named.map((key) => [key, afresh.query[key] > MIDDLE ? LOWEST : HIGHEST]);
  const { query: moved } = named.length ? await read(words, elsewhere) : afresh;
  if (named.some((key) => moved[key] !== afresh.query[key])) {
    return read(words, Object.entries(present));
  }
  return { ...afresh, replaces: named.length > 0 || afresh.colours.length > 0 };
}

function read(words, values) {
  const start = values.map(([key, value]) => [`start.${key}`, value]);
  return get("/retrieve", [...start, ["words", words], ["k", 1]]);
}

/** Writes the values and colours that the server read into the search. */
export function applyReading(search, { query, colours }) {
  setValues(search, query);
  if (colours.length) search.delete("colour");
  for (const colour of colours) search.append("colour", colour);
}
