import { el } from "./dom.js";

/** `tone` is "info", "success", "warning" or "error". */
export function notice(tone, title, ...details) {
  return el(
    `div.notice.${tone}`,
    { role: tone === "error" && "alert" },
    el("strong", {}, title),
    ...details,
  );
}

export function errorNotice(error, ...actions) {
  const signIn = error.status === 401 && el("a.button", { href: "/add" }, "Sign in");
  return notice(
    "error",
    error.message,
    error.mend && el("p", {}, error.mend),
    el("div.row", {}, signIn, actions),
  );
}

/** Stands where content would be, says why there is none, and offers a way on. */
export function blank(title, text, ...actions) {
  return el("div.blank", {}, el("h2", {}, title), el("p", {}, text), el("div.row", {}, actions));
}

export function emptyLibrary() {
  return blank(
    "No textures yet",
    [
      "Add a folder here, or run ",
      el("code", {}, "texsense import FOLDER"),
      " in a terminal. ",
      "They will appear by themselves.",
    ],
    el("a.button.primary", { href: "/add" }, "Add textures"),
  );
}

export function loading(text) {
  return el("p.loading", { role: "status" }, text);
}
