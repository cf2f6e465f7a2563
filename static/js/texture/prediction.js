import { el } from "../shared/dom.js";
import { predictionSource } from "../shared/labels.js";
import { notice } from "../shared/states.js";

export function predictionNotice({ predicted }, ...actions) {
  return (
    predicted &&
    notice(
      "info",
      `Predicted label: ${predicted.label}`,
      el("p", {}, predictionSource(predicted), " Nobody has confirmed it."),
      el("div.row", {}, actions),
    )
  );
}
