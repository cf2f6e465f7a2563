// The shortlist in use. Its changes take turns, so that quick clicks arrive in their order.

import * as inBrowser from "./in-browser.js";
import * as inLibrary from "./in-library.js";

const watchers = [];
// What the user has asked for and the server has not yet confirmed, by texture.
const wishes = new Map();
let home = null;
let current = null;
let lastTurn = Promise.resolve();

export function openShortlist(session) {
  home = session.signed_in ? inLibrary : inBrowser;
  // Another tab or a command may have changed it.
  addEventListener("focus", refresh);
  addEventListener("pageshow", ({ persisted }) => persisted && refresh());
  return reload();
}

/** Calls `show(shortlist)` once it is loaded, and after every change. */
export function watchShortlist(show) {
  watchers.push(show);
  if (current) show(current);
}

export function isKept({ id }) {
  return wishes.get(id)?.kept ?? holds(id);
}

export async function setKept(texture, kept) {
  const wish = { kept };
  wishes.set(texture.id, wish);
  announce();
  await inTurn(async () => {
    try {
      current ??= await home.load();
      if (holds(texture.id) === kept) return current;
      return await (kept ? home.add : home.remove)(current, texture);
    } finally {
      if (wishes.get(texture.id) === wish) wishes.delete(texture.id);
    }
  });
}

export function reorder(ids) {
  return inTurn(() => home.reorder(current, ids));
}

export function reload() {
  return inTurn(home.load);
}

/** For when nobody asked, so a failure is left for the next action to report. */
export function refresh() {
  return reload().catch(() => {});
}

function holds(id) {
  return current?.items.some((item) => item.id === id) ?? false;
}

function inTurn(change) {
  const turn = lastTurn.then(async () => {
    try {
      current = await change();
    } catch (error) {
      current = await home.load().catch(() => current);
      throw error;
    } finally {
      announce();
    }
  });
  lastTurn = turn.catch(() => {});
  return turn;
}

function announce() {
  if (current) for (const show of watchers) show(current);
}
