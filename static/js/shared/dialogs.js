import { ApiError } from "./api.js";
import { button, iconButton } from "./controls.js";
import { el } from "./dom.js";
import { errorNotice } from "./states.js";

/** Opens a modal dialog, which removes itself once closed. */
export function openDialog(style, label, ...content) {
  const dialog = el(
    `dialog.${style}`,
    { "aria-label": label, closedby: "any", onclose: () => dialog.remove() },
    el(
      "div.dialog-close",
      {},
      iconButton("close", "Close", () => dialog.close()),
    ),
    ...content,
  );
  document.body.append(dialog);
  dialog.showModal();
  return dialog;
}

/** Resolves to whether the user agreed. Focus starts on the harmless choice. */
export function confirmed({ title, text, action }) {
  const dialog = openDialog(
    "prompt",
    title,
    el(
      "div.stack",
      {},
      el("h2", {}, title),
      el("p.muted", {}, text),
      el(
        "div.row.end",
        {},
        el("button", { type: "button", autofocus: true, onclick: () => dialog.close() }, "Cancel"),
        button(action, () => dialog.close("agreed"), ".danger.primary"),
      ),
    ),
  );
  return new Promise((resolve) => {
    dialog.addEventListener("close", () => resolve(dialog.returnValue === "agreed"));
  });
}

/** Wraps an action that has no place of its own on the page for an error. */
export function reporting(action) {
  return async () => {
    try {
      await action();
    } catch (error) {
      if (!(error instanceof ApiError)) throw error;
      const title = "That did not work";
      openDialog("prompt", title, el("div.stack", {}, el("h2", {}, title), errorNotice(error)));
    }
  };
}
