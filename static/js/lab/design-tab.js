import { button } from "../shared/controls.js";
import { confirmed, reporting } from "../shared/dialogs.js";
import { el } from "../shared/dom.js";
import { count } from "../shared/format.js";
import { notice } from "../shared/states.js";
import { designForm } from "./design-form.js";

const MERGED_BY_KEY = ["texts", "wording", "group_labels"];

function nameRemoved(before, after) {
  for (const [key, value] of Object.entries(before)) {
    after[key] ??= null;
    if (after[key] && value instanceof Object) nameRemoved(value, after[key]);
  }
}

export function designTab({ study, choices, send, change }) {
  function save(changes) {
    // The server merges these by key, so a text that is back at its default has to be named.
    for (const name of MERGED_BY_KEY.filter((key) => key in changes)) {
      nameRemoved(study.design[name], changes[name]);
    }
    return change("PATCH", "", changes, "The design is saved.");
  }

  const remove = reporting(async () => {
    const agreed = await confirmed({
      title: `Delete ${study.name}?`,
      text: `This deletes its links, its snapshots and the answers of ${count(study.participants, "participant")}, for good.`,
      action: "Delete",
    });
    if (!agreed) return;
    // Without `confirm` the server refuses, should somebody have started since this page loaded.
    await send("DELETE", "", { query: { confirm: study.participants > 0 } });
    location.assign("/lab");
  });

  const frozenText = "Only the target and the settings for recruitment can still change.";
  return [
    study.frozen &&
      notice("info", "Somebody has started, so the design is frozen.", el("p", {}, frozenText)),
    designForm(study.design, choices, { frozen: study.frozen, onSave: save }),
    el(
      "div.row.spread",
      {},
      study.kind === "rating" &&
        el("a.button", { href: `/lab?new=${study.id}` }, "Copy to a new study"),
      button("Delete study", remove, ".danger"),
    ),
  ];
}
