import { postFiles } from "../shared/api.js";
import { button } from "../shared/controls.js";
import { confirmed, reporting } from "../shared/dialogs.js";
import { el, fill, setText } from "../shared/dom.js";
import { filePicker } from "../shared/dropzone.js";
import { count, number } from "../shared/format.js";
import { errorNotice, notice } from "../shared/states.js";

/** How far people have come, and the ways to collect more. `reload` gives the evaluation anew. */
export function judgingCard({ id, judging }, reload) {
  const progress = el("p", { role: "status" }, describe(judging));
  const outcome = el("div", { "aria-live": "polite" });
  const judge = el("input", { autocomplete: "off" });
  const update = async () => setText(progress, describe((await reload()).judging));

  async function send(entries, replace = false) {
    const query = { replace, ...(judge.value.trim() && { judge: judge.value }) };
    try {
      const done = await postFiles(`/evaluations/${id}/judgements`, entries, { query });
      const summary = `${count(done.added, "answer")} added, ${number(done.replaced)} replaced`;
      fill(outcome, notice("success", summary));
      await update();
    } catch (error) {
      if (error.field !== "replace") return fill(outcome, errorNotice(error));
      const text = `${error.message} If this is another person's sheet, cancel and name them.`;
      const question = { title: "Replace earlier answers?", text, action: "Replace them" };
      if (await confirmed(question)) await send(entries, true);
    }
  }

  const link = judging.link && new URL(judging.link, location.href).href;
  const study = el("a", { href: `/lab?study=${judging.study_id}` }, judging.study);
  return el(
    "section.card.stack",
    { "aria-label": "Judging" },
    el("div.row.spread", {}, progress, button("Refresh", reporting(update), ".small")),
    link && el("p", {}, "Send observers to ", el("a", { href: link }, link)),
    judging.study && el("p.muted", {}, "Follow their progress in ", study),
    el(
      "details",
      {},
      el("summary", {}, "Collect judgements in a spreadsheet"),
      el(
        "div.stack",
        {},
        el("label.field", {}, "Judge, for rows that name nobody", judge),
        el(
          "div.row",
          {},
          el("a.button.icon-download", { href: `/evaluations/${id}/sheet`, download: true }, "Get the sheet"),
          filePicker("Import a filled-in sheet", { accept: ".csv,.tsv,.txt,.xlsx" }, send),
        ),
        outcome,
      ),
    ),
  );
}

function describe({ decided, hits, tied }) {
  const ties = tied ? ` ${number(tied)} tied, and need another judge.` : "";
  return `${number(decided)} of ${count(hits, "hit")} have a verdict.${ties}`;
}
