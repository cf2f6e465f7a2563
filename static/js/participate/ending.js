import { el } from "../shared/dom.js";
import { actions, prose, sheet, show } from "./stage.js";
import { say } from "./texts.js";

export function showSaving() {
  show(sheet(say("saving_title"), prose(say("saving"))));
}

export function showEnding({ rater }, { code, url }) {
  show(
    sheet(
      say("finished_title"),
      prose(say("finished")),
      el("p", {}, say("completion_code"), el("code.completion", { dir: "ltr" }, code)),
      url && actions(el("a.button.primary", { href: url }, say("completion_link"))),
      rater && prose(say("withdrawal", { rater })),
    ),
  );
}

/** Before the study's texts have arrived, the server's own words are all that there is. */
export function refusalSheet(error) {
  const title = say("problem_title");
  if (!title) return sheet(error.message, prose(error.mend));
  return sheet(title, prose(say("problem")), el("p.muted", { lang: "en" }, error.message));
}
