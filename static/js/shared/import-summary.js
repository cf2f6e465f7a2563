import { el } from "./dom.js";
import { count, number } from "./format.js";
import { notice } from "./states.js";

const OUTCOMES = ["added", "updated", "moved", "unchanged", "missing"];
const SKIPS_SHOWN_AT_ONCE = 10;

export function skippedFiles(skipped) {
  const row = ({ file, reason }) => el("li", {}, el("code", {}, file), " ", reason);
  return (
    skipped.length > 0 &&
    el(
      "details",
      { open: skipped.length <= SKIPS_SHOWN_AT_ONCE },
      el("summary", {}, `${count(skipped.length, "file")} skipped`),
      el("ul.skipped", { tabindex: 0, "aria-label": "Skipped files" }, skipped.map(row)),
    )
  );
}

export function importSummary(result) {
  const { collection, skipped } = result;
  const figures = OUTCOMES.filter((key) => result[key]).map(
    (key) => `${number(result[key])} ${key}`,
  );
  const query = new URLSearchParams({ collection });
  return notice(
    skipped.length || result.missing || !figures.length ? "warning" : "success",
    `${collection}: ${figures.join(", ") || "no images found"}`,
    skippedFiles(skipped),
    figures.length > 0 && el("p", {}, el("a", { href: `/?${query}` }, "Search this collection")),
  );
}
