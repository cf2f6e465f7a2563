import { only, readQuery } from "../shared/address.js";
import { get, request } from "../shared/api.js";
import { button } from "../shared/controls.js";
import { reporting } from "../shared/dialogs.js";
import { byId, el, fill } from "../shared/dom.js";
import { count } from "../shared/format.js";
import { notice } from "../shared/states.js";
import { askWithForm, probabilityChoice } from "./predicting.js";

const ACCEPT = {
  verb: "Accept",
  route: "accept",
  text: "They become your own labels, which training and benchmarks take as true. Look them over first: a model that learns from its own mistakes repeats them.",
  ending: ({ accepted }) => `Accepted ${count(accepted, "label")}.`,
};
const CLEAR = {
  verb: "Clear",
  route: "clear",
  text: "People's labels stay. The model can predict these again.",
  ending: ({ cleared }) => `Cleared ${count(cleared, "predicted label")}.`,
};

/** The buttons that accept or clear the predicted labels that the page's filters show. */
export function reviewButtons(onChange) {
  async function review({ verb, route, text, ending }, ...fields) {
    const shown = Object.fromEntries(only(readQuery(), ["collection", "label", "name"]));
    const { total } = await get("/textures", { ...shown, predicted: true, limit: 1 });
    if (!total) {
      return fill(byId("activity"), notice("info", "No predicted label matches these filters."));
    }
    const title = `${verb} ${count(total, "predicted label")}?`;
    askWithForm({ title, text, fields, action: verb }, async (chosen) => {
      const done = await request("POST", `/predictions/${route}`, {
        json: { ...shown, ...chosen },
      });
      fill(byId("activity"), el("div", { role: "status" }, notice("success", ending(done))));
      await onChange();
    });
  }
  return [
    button(
      "Accept predictions",
      reporting(() => review(ACCEPT, probabilityChoice())),
    ),
    button(
      "Clear predictions",
      reporting(() => review(CLEAR)),
    ),
  ];
}
