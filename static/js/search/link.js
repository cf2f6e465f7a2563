import { readQuery, replaceQuery } from "../shared/address.js";
import { get } from "../shared/api.js";
import { forRetrieve } from "./ranking.js";
import { applyReading } from "./reading.js";

const PAGING = ["k", "offset"];

export function readSearch() {
  const query = readQuery();
  for (const name of PAGING) query.delete(name);
  return query;
}

/**
 * Turns a link's `words` and `like` into slider values, which the user can then move or turn off.
 * Resolves to the words that were not understood.
 */
export async function spellOutLink() {
  const query = readSearch();
  if (!query.has("words") && !query.has("like")) return [];
  // A faulty link stays as it is, and the results say what is wrong with it.
  const answer = await get("/retrieve", [...forRetrieve(query), ["k", 1]]).catch(() => null);
  if (!answer) return [];
  if (query.has("like")) query.set("example", query.get("like"));
  query.delete("like");
  query.delete("words");
  applyReading(query, answer);
  replaceQuery(query);
  return answer.unknown_words;
}
