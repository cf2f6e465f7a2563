import { reporting } from "../shared/dialogs.js";
import { el } from "../shared/dom.js";
import { stem } from "../shared/format.js";
import { isKept, setKept, watchShortlist } from "./current.js";

const TAKES_TEXT = "textarea, select, input:not([type=range], [type=radio], [type=checkbox])";
const textures = new WeakMap();
let pointedAt = null;

/** Makes the key K keep `texture` while `node` has the focus or the pointer. */
export function keepable(node, texture) {
  textures.set(node, texture);
  node.classList.add("keepable");
  showKept(node);
  return node;
}

/** For a node that is keepable, which keeps the button's state up to date. */
export function keepButton(texture, text = null) {
  return el(
    "button.icon-keep",
    {
      type: "button",
      title: "Keep on the shortlist (K)",
      "aria-label": `Keep ${stem(texture.name)}`,
      "aria-keyshortcuts": "K",
      onclick: () => toggle(texture),
    },
    text,
  );
}

export function showKept(node) {
  const kept = isKept(textures.get(node));
  node.classList.toggle("kept", kept);
  const button = node.querySelector(".icon-keep");
  if (button && button.ariaPressed !== String(kept)) button.ariaPressed = String(kept);
}

function toggle(texture) {
  reporting(() => setKept(texture, !isKept(texture)))();
}

watchShortlist(() => document.querySelectorAll(".keepable").forEach(showKept));
// Of the pointer and the focus, the one that moved last counts.
addEventListener("pointermove", ({ target }) => (pointedAt = target.closest?.(".keepable")));
addEventListener("focusin", ({ target }) => target.closest(".keepable") && (pointedAt = null));
addEventListener("keydown", (event) => {
  const { key, target, repeat, altKey, ctrlKey, metaKey } = event;
  const typing = target.matches(TAKES_TEXT);
  const isK = key?.toLowerCase() === "k" && !(repeat || altKey || ctrlKey || metaKey);
  if (typing) pointedAt = null;
  if (typing || !isK) return;
  const hovered = pointedAt && document.querySelector(".keepable:hover");
  const node = hovered ?? target.closest(".keepable");
  if (!node) return;
  event.preventDefault();
  toggle(textures.get(node));
});
