import { button } from "../shared/controls.js";
import { reporting } from "../shared/dialogs.js";
import { el, fill } from "../shared/dom.js";
import { onSubmit } from "../shared/forms.js";
import { loading } from "../shared/states.js";
import { card, field, outcome } from "./parts.js";

export function dryRunCard({ study, change }) {
  const amount = (name, attributes) => el("input", { name, type: "number", ...attributes });
  const discard = reporting(() => change("DELETE", "/dry-run", undefined, "The dry run is gone."));
  const result = outcome();
  const form = el(
    "form.stack",
    {},
    el(
      "div.row.bottom",
      {},
      field(
        "Simulated raters",
        amount("participants", { min: 1, placeholder: "As many as needed" }),
      ),
      field("Careless ones", amount("careless", { min: 0, value: 0 })),
      el("button", {}, "Simulate"),
      study.simulated > 0 && button("Discard the dry run", discard, ".quiet"),
    ),
    result,
  );
  onSubmit(form, async (fields) => {
    const json = Object.fromEntries(Object.entries(fields).map(([key, n]) => [key, Number(n)]));
    fill(result, loading("Simulating…"));
    await change("POST", "/dry-run", json, "The dry run is done.");
    scrollTo(0, 0);
  });
  const text =
    "Try the dashboard, the statistics and your analysis script on simulated raters, who are kept apart from people.";
  return card("Dry run", text, form);
}
