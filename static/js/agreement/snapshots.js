import { request } from "../shared/api.js";
import { confirmed, reporting } from "../shared/dialogs.js";
import { el } from "../shared/dom.js";
import { count, moment } from "../shared/format.js";

export function snapshotRows(snapshots, onDeleted) {
  return snapshots.map(({ name, study, created_at: created, raters, withdrawn_raters: gone }) => {
    const onclick = reporting(async () => {
      const agreed = await confirmed({
        title: `Delete the snapshot ${name}?`,
        text: "Results that rest on it can't be rerun afterwards. The study stays as it is.",
        action: "Delete",
      });
      if (!agreed) return;
      await request("DELETE", `/snapshots/${encodeURIComponent(name)}`);
      await onDeleted(name);
    });
    const facts = [moment(created), count(raters, "rater"), gone && `${gone} withdrew since`];
    return el(
      "li",
      {},
      el(
        "div",
        {},
        el("a", { href: `?${new URLSearchParams({ study, snapshot: name })}` }, name),
        el("p.muted", {}, facts.filter(Boolean).join(" · ")),
      ),
      el("button.small.danger", { type: "button", "aria-label": `Delete ${name}`, onclick }, "Delete"),
    );
  });
}
