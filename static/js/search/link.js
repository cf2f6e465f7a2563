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
 * Turns a link's `words`, `like` and `start.KEY` into slider values, which the user can then move.
 * Resolves to the words that were not understood.
 */
export async function spellOutLink() {
  const query = readSearch();
  const indirect = [...query.keys()].filter((name) => /^(words$|like$|start\.)/.test(name));
  if (!indirect.length) return [];
  // A faulty link stays as it is, and the results say what is wrong with it.
  const answer = await get("/retrieve", [...forRetrieve(query), ["k", 1]]).catch(() => null);
  if (!answer) return [];
  if (query.has("like")) query.set("example", query.get("like"));
  for (const name of indirect) query.delete(name);
  applyReading(query, answer);
  replaceQuery(query);
  return answer.unknown_words;
}
