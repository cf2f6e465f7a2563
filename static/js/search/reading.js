import { get } from "../shared/api.js";
import { HIGHEST, LOWEST, MIDDLE } from "../shared/scale.js";
import { setValues } from "./sliders.js";

const ROUNDING = 0.02;

function onScale(value) {
  return Math.min(Math.max(value, LOWEST), HIGHEST);
}

/**
 * What `words` ask for, going on from the sliders' `present` values. /retrieve starts a move such
 * as "more regular" at the middle. Said twice, a move goes twice as far, while a plain "regular"
 * stays put, which tells the two apart with no second grammar here.
 */
export async function readWords(words, present) {
  const [once, twice] = await Promise.all(
    [words, `${words}, ${words}`].map((text) => get("/retrieve", { words: text, k: 1 })),
  );
  const values = Object.entries(once.query).map(([key, value]) => {
    const shift = value - MIDDLE;
    const doubled = Math.abs(twice.query[key] - onScale(MIDDLE + 2 * shift)) < ROUNDING;
    const moves = key in present && doubled && twice.query[key] !== value;
    return [key, moves ? onScale(present[key] + shift) : value];
  });
  return { ...once, query: Object.fromEntries(values) };
}

/** Writes the values and colours that the server read into the search. */
export function applyReading(search, { query, colours }) {
  setValues(search, query);
  if (colours.length) search.delete("colour");
  for (const colour of colours) search.append("colour", colour);
}
