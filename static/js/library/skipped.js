import { el } from "../shared/dom.js";
import { count } from "../shared/format.js";

export function skippedFiles(skipped) {
  const row = ({ file, reason }) => el("li", {}, el("code", {}, file), " ", reason);
  const summary = el("summary", {}, `${count(skipped.length, "file")} skipped`);
  return skipped.length > 0 && el("details", {}, summary, el("ul.skipped", {}, skipped.map(row)));
}
