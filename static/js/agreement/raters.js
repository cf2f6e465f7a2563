import { request } from "../shared/api.js";
import { confirmed, reporting } from "../shared/dialogs.js";
import { el } from "../shared/dom.js";
import { askToExclude } from "../shared/exclusion.js";
import { count, number, percent } from "../shared/format.js";
import { groupName } from "../shared/groups.js";
import { decimal, gauge, table, undefinedCell } from "./figures.js";

const HEADINGS = ["Rater", "Answers", "r with the others", "Repeat r", "Commonest answer", "Status"];
const DASHES = {
  with_others:
    "A dash under r with the others means too few images in common, or answers that never vary.",
  repeat_r: "A dash under Repeat r means too few repeated questions, or answers that never vary.",
};

/** Those who agree least come first. */
export function raterTable(raters, groups, onChanged) {
  if (!raters.length) return el("p.muted", {}, "This group has no raters in this study.");
  const ordered = raters.toSorted((a, b) => (a.with_others ?? -2) - (b.with_others ?? -2));
  const correlation = (r, reason) =>
    r === null
      ? undefinedCell(reason)
      : el("td", {}, decimal(r), gauge(r, { ends: [-1, 1], ticks: [0] }));
  const line = (rater) =>
    el(
      rater.excluded ? "tr.excluded" : "tr",
      {},
      el("th", { scope: "row" }, rater.rater, el("small", {}, groupName(groups, rater.group))),
      el("td", {}, number(rater.answers)),
      Object.entries(DASHES).map(([key, reason]) => correlation(rater[key], reason)),
      el("td", {}, percent(rater.commonest_share)),
      el(
        "td.words",
        {},
        toggle(rater, onChanged),
        " ",
        withdrawal(rater, onChanged),
        rater.excluded && el("small", {}, ` Excluded${rater.reason && `: ${rater.reason}`}`),
      ),
    );
  const dashes = Object.entries(DASHES).filter(([key]) => raters.some((r) => r[key] === null));
  return [
    table("Raters", HEADINGS, ordered.map(line)),
    dashes.map(([, reason]) => el("p.muted", {}, reason)),
  ];
}

function withdrawal({ study, group, rater, answers }, onChanged) {
  const onclick = reporting(async () => {
    const agreed = await confirmed({
      title: `Withdraw ${rater}?`,
      text: `This deletes their ${count(answers, "answer")} for good, from snapshots too. An exclusion can be reversed.`,
      action: "Withdraw",
    });
    if (!agreed) return;
    await request("DELETE", "/ratings/raters", { query: { study, group, rater, confirm: true } });
    await onChanged();
  });
  const attributes = { type: "button", "aria-label": `Withdraw ${rater}`, onclick };
  return el("button.small.danger", attributes, "Withdraw");
}

function toggle({ study, group, rater, excluded }, onChanged) {
  const id = `rater ${group} ${rater}`;
  const save = (json) =>
    request("PUT", "/ratings/exclusions", { json: { study, group, rater, ...json } });
  async function refresh() {
    await onChanged();
    document.getElementById(id)?.focus();
  }
  const include = reporting(() => save({ excluded: false }).then(refresh));
  const exclude = () => askToExclude(rater, { save, onSaved: refresh });

  const verb = excluded ? "Include" : "Exclude";
  const onclick = excluded ? include : exclude;
  return el("button.small", { id, type: "button", "aria-label": `${verb} ${rater}`, onclick }, verb);
}
