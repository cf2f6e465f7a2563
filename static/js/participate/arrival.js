import { button } from "../shared/controls.js";
import { call } from "./calls.js";
import { randomId, recall, remember } from "./memory.js";
import { openRecord } from "./record.js";
import { actions, halt, prose, setStatus, sheet, show } from "./stage.js";
import { say } from "./texts.js";

/** Of the tabs that one browser has open on a link, only the newest runs. */
export function takeOver(key) {
  const channel = new BroadcastChannel(`texsense.${key}`);
  channel.onmessage = () => {
    channel.close();
    const here = button(say("continue_here"), () => location.reload(), ".primary");
    halt(sheet(say("other_tab_title"), prose(say("other_tab")), actions(here)));
  };
  channel.postMessage("opened");
}

export function prolificId() {
  return new URLSearchParams(location.search).get("PROLIFIC_PID");
}

/** What lets an open link hand the same person the same session, should a reply get lost. */
export function identity({ link, key }) {
  if (link !== "open") return {};
  if (prolificId()) return { prolific_pid: prolificId() };
  const visitor = recall(`visitor.${key}`) ?? randomId();
  remember(`visitor.${key}`, visitor);
  return { visitor };
}

/** Trades an open link's session for the personal one of somebody who has been here before. */
export async function recognize(open) {
  if (!prolificId() && !recall(`visitor.${open.key}`)) return open;
  const known = await ask(open.key, "resume", identity(open));
  if (known.link === "open") return open;
  if (prolificId() || (await isSamePerson(known))) return adopt(known);
  // The last person at this computer may have left answers that never got through.
  await openRecord(known);
  remember(`visitor.${open.key}`, null);
  return open;
}

/** Moves to the personal link, which also takes Prolific's ids out of the address. */
export function adopt(session) {
  history.replaceState(null, "", `/participate/${session.key}`);
  takeOver(session.key);
  return session;
}

/** A call that the participant has to wait for. */
export async function ask(key, route, json) {
  const answer = await call(key, route, json, { onFailure: () => setStatus(say("connecting")) });
  setStatus("");
  return answer;
}

function isSamePerson({ rater }) {
  return new Promise((resolve) => {
    const choices = actions(
      button(say("same_person"), () => resolve(true)),
      button(say("someone_else"), () => resolve(false)),
    );
    show(sheet(say("returning_title"), prose(say("returning", { rater })), choices));
  });
}
