import { get, request } from "./api.js";
import { button } from "./controls.js";
import { reporting } from "./dialogs.js";
import { byId, el, fill } from "./dom.js";
import { navigation } from "./navigation.js";
import { askToSignIn, signInForm } from "./signin.js";
import { errorNotice, loading } from "./states.js";
import { pause } from "./timing.js";

const RETRY_MS = 2000;

/**
 * Draws the navigation and opens the page, once the session has the right that it `needs`.
 * `load` fetches what the page cannot do without, and is retried while the server is away.
 */
export async function startPage({ needs, load, show }) {
  const page = document.querySelector("main");
  const account = el("div.account");
  const gate = el("main.gate", {}, loading("Loading…"));
  document.body.prepend(masthead(account), gate);

  for (;;) {
    try {
      const session = await get("/session");
      fill(account, accountControls(session));
      if (!session[needs]) return fill(gate, el("div.card", {}, signInForm()));
      const loaded = await load(session);
      gate.remove();
      page.hidden = false;
      return show(loaded, session);
    } catch (error) {
      document.body.append(gate);
      page.hidden = true;
      fill(gate, errorNotice(error), error.passing && loading("Trying again…"));
      if (!error.passing) throw error;
      await pause(RETRY_MS);
    }
  }
}

function masthead(account) {
  return el(
    "header.masthead",
    {},
    button("Skip to content", () => byId("content").focus(), ".skip"),
    el(
      "a.brand",
      { href: "/", "aria-label": "Texsense" },
      el("img", { src: "/static/icon.svg", alt: "", width: 24, height: 24 }),
      el("span", {}, "Texsense"),
    ),
    navigation(),
    account,
  );
}

function accountControls(session) {
  const signOut = reporting(async () => {
    await request("DELETE", "/session");
    location.reload();
  });
  return [
    session.demo && el("span.badge", {}, "Demo library"),
    session.signed_in || session.read_only
      ? button("Sign out", signOut, ".quiet.small")
      : button("Sign in", askToSignIn, ".quiet.small"),
  ];
}
