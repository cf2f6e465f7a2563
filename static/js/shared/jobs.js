import { ApiError, get, request } from "./api.js";
import { button } from "./controls.js";
import { reporting } from "./dialogs.js";
import { el, fill, setText } from "./dom.js";
import { number } from "./format.js";
import { errorNotice, notice } from "./states.js";
import { pause } from "./timing.js";

const POLL_MS = 500;

export function isUnfinished({ status }) {
  return status === "queued" || status === "running";
}

export function progressCard(title, onCancel) {
  const bar = el("progress", { "aria-label": title });
  const stageText = el("span");
  const amountText = el("span.figure");
  const node = el(
    "div.progress-card",
    {},
    el(
      "div.row.spread",
      {},
      el("strong", {}, title),
      onCancel && button("Cancel", onCancel, ".quiet.small"),
    ),
    bar,
    el("div.row.spread.muted", {}, stageText, amountText),
  );
  function show({ status, stage, done, total }, format = number) {
    if (total) bar.value = done / total;
    else bar.removeAttribute("value");
    setText(stageText, status === "queued" ? "Waiting its turn" : stage);
    setText(amountText, total ? `${format(done)} of ${format(total)}` : "");
  }
  return { node, show };
}

/** Shows a job's progress in `slot`, and in the end `summarize(result)` or what stopped it. */
export async function followJob(slot, job, summarize) {
  const cancel = reporting(() => request("POST", `/jobs/${job.id}/cancel`));
  const card = progressCard(job.title, cancel);
  const ending = el("div", { "aria-live": "polite" });
  fill(slot, card.node, ending);
  while (isUnfinished(job)) {
    card.show(job);
    await pause(POLL_MS);
    job = await get(`/jobs/${job.id}`).catch((error) =>
      error.passing
        ? { ...job, stage: "Waiting for the server to come back" }
        : { ...job, status: "failed", error: { cause: error.message, mend: error.mend } },
    );
  }
  card.node.remove();
  if (job.status === "done") fill(ending, summarize(job.result));
  else if (job.status === "failed") fill(ending, errorNotice(new ApiError(null, job.error)));
  else fill(ending, notice("info", `Cancelled: ${job.title}`));
}
