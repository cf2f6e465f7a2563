import { WHOLE, panned, zoomed } from "./view.js";

const DRAG_PX = 5;
const WHEEL_PX_TO_DOUBLE = 300;
const PINCH_PX_TO_DOUBLE = 70;
const KEY_STEP = 0.2;

export const zoomIn = (view) => zoomed(view, 2);
export const zoomOut = (view) => zoomed(view, 0.5);
export const showWhole = () => WHOLE;

const KEYS = {
  ArrowLeft: (view) => panned(view, -KEY_STEP, 0),
  ArrowRight: (view) => panned(view, KEY_STEP, 0),
  ArrowUp: (view) => panned(view, 0, -KEY_STEP),
  ArrowDown: (view) => panned(view, 0, KEY_STEP),
  "+": zoomIn,
  "=": zoomIn,
  "-": zoomOut,
  0: showWhole,
};

/** Turns the wheel, drags, pinches and keys on `frame` into calls of `move(view => next)`. */
export function watchGestures(frame, move) {
  const pointers = new Map();
  let travelled = 0;

  /** Where the pointers are, in shares of the frame from its middle, and how far apart. */
  function grip([first, second = first]) {
    const { left, top, width, height } = frame.getBoundingClientRect();
    return {
      right: ((first.clientX + second.clientX) / 2 - left) / width - 0.5,
      down: ((first.clientY + second.clientY) / 2 - top) / height - 0.5,
      spread: Math.hypot(first.clientX - second.clientX, first.clientY - second.clientY) || 1,
    };
  }

  frame.addEventListener("pointerdown", (event) => {
    if (event.button !== 0) return;
    if (!pointers.size) travelled = 0;
    pointers.set(event.pointerId, event);
  });
  addEventListener("pointermove", (event) => {
    const last = pointers.get(event.pointerId);
    if (!last) return;
    const before = grip(pointers.values());
    const after = grip(pointers.set(event.pointerId, event).values());
    travelled += Math.hypot(event.clientX - last.clientX, event.clientY - last.clientY);
    if (travelled < DRAG_PX) return;
    // Capturing also keeps the end of a drag from being a click on a texture.
    frame.setPointerCapture(event.pointerId);
    move((view) => {
      const scaled = zoomed(view, after.spread / before.spread, before.right, before.down);
      return panned(scaled, before.right - after.right, before.down - after.down);
    });
  });
  for (const type of ["pointerup", "pointercancel"]) {
    addEventListener(type, ({ pointerId }) => pointers.delete(pointerId));
  }

  frame.addEventListener("wheel", (event) => {
    event.preventDefault();
    const { right, down } = grip([event]);
    // A trackpad's pinch arrives as small turns of the wheel with Ctrl held.
    const doublings = -event.deltaY / (event.ctrlKey ? PINCH_PX_TO_DOUBLE : WHEEL_PX_TO_DOUBLE);
    move((view) => zoomed(view, 2 ** doublings, right, down));
  });

  frame.addEventListener("keydown", (event) => {
    if (event.altKey || event.ctrlKey || event.metaKey || !Object.hasOwn(KEYS, event.key)) return;
    event.preventDefault();
    move(KEYS[event.key]);
  });
}
