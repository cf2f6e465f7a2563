const SIDEWAYS_PX = 6;

/**
 * A range jumps to a finger as it lands, even if that finger goes on to scroll the panel.
 * This reports a touch's values only once it proves to be a drag or a tap, and else `onScroll`.
 */
export function watchRange(range, { onMove, onTap, onScroll }) {
  let undecided = null;
  range.addEventListener("pointerdown", ({ pointerType, clientX }) => {
    undecided = pointerType === "touch" ? { x: clientX, value: range.value } : null;
  });
  range.addEventListener("input", () => {
    if (undecided) undecided.value = range.value;
    else onMove(range.value);
  });
  range.addEventListener("pointermove", ({ clientX }) => {
    if (undecided && Math.abs(clientX - undecided.x) > SIDEWAYS_PX) decide(onMove);
  });
  range.addEventListener("pointerup", () => undecided && decide(onTap));
  range.addEventListener("pointercancel", () => undecided && decide(onScroll));

  function decide(report) {
    const { value } = undecided;
    undecided = null;
    report(value);
  }
}
