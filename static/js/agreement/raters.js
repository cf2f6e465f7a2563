import { request } from "../shared/api.js";
import { confirmed, openDialog, reporting } from "../shared/dialogs.js";
import { el } from "../shared/dom.js";
import { count, number, percent } from "../shared/format.js";
import { onSubmit } from "../shared/forms.js";
import { groupName } from "../shared/groups.js";
import { decimal, gauge, table, undefinedCell } from "./figures.js";

const HEADINGS = ["Rater", "Answers", "r with the others", "Repeat r", "Commonest answer", "Status"];

/** Those who agree least come first. */
export function raterTable(raters, groups, onChanged) {
  if (!raters.length) return el("p.muted", {}, "This group has no raters in this study.");
  const ordered = raters.toSorted((a, b) => (a.with_others ?? -2) - (b.with_others ?? -2));
  const correlation = (r) =>
    r === null ? undefinedCell() : el("td", {}, decimal(r), gauge(r, { ends: [-1, 1], ticks: [0] }));
  const line = (rater) =>
    el(
      rater.excluded ? "tr.excluded" : "tr",
      {},
      el("th", { scope: "row" }, rater.rater, el("small", {}, groupName(groups, rater.group))),
      el("td", {}, number(rater.answers)),
      [rater.with_others, rater.repeat_r].map(correlation),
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
  return table("Raters", HEADINGS, ordered.map(line));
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

  function exclude() {
    const form = el(
      "form.stack",
      {},
      el("h2", {}, `Exclude ${rater}?`),
      el(
        "label.field",
        {},
        "Reason, for the report",
        el("input", { name: "reason", maxlength: 200, autofocus: true, autocomplete: "off" }),
      ),
      el("div.row.end", {}, el("button.primary", {}, "Exclude")),
      el("div.outcome"),
    );
    const dialog = openDialog("prompt", "Exclude a rater", form);
    onSubmit(form, async (fields) => {
      await save(fields);
      dialog.close();
      await refresh();
    });
  }

  const verb = excluded ? "Include" : "Exclude";
  const onclick = excluded ? include : exclude;
  return el("button.small", { id, type: "button", "aria-label": `${verb} ${rater}`, onclick }, verb);
}
