import { button } from "../shared/controls.js";
import { el } from "../shared/dom.js";
import { recall, remember } from "./memory.js";
import { actions, prose, read, sheet, show } from "./stage.js";
import { say } from "./texts.js";

// The long side of a bank card (ISO/IEC 7810, ID-1).
const CARD_MM = 85.6;
const NOMINAL_PIXELS_PER_MM = 96 / 25.4;

/** Resolves once the screen is large enough, as after turning a tablet or moving the window. */
export function awaitLargeScreen({ min_screen_width: width, min_screen_height: height }) {
  const isLarge = () => screen.width >= width && screen.height >= height;
  if (isLarge()) return null;
  const text = say("small_screen", { width, height });
  return waitUntil(isLarge, sheet(say("small_screen_title"), prose(text)));
}

/** Resolves once the window is at least this large. */
export function awaitRoom(width, height) {
  const enlarge = () => document.documentElement.requestFullscreen();
  return waitUntil(
    () => innerWidth >= width && innerHeight >= height,
    sheet(
      say("small_window_title"),
      prose(say("small_window")),
      document.fullscreenEnabled && actions(button(say("full_screen"), enlarge, ".primary")),
    ),
  );
}

// No event reports a move to another screen.
function waitUntil(isMet, node) {
  const shown = show(node);
  return new Promise((resolve) => {
    const timer = setInterval(() => isMet() && resolve(), 200);
    shown.addEventListener("abort", () => clearInterval(timer));
  });
}

/** Resolves to device pixels a millimetre, which stay the same when the page is zoomed. */
export async function calibrate() {
  const card = el("div.bank-card");
  const resize = () => card.style.setProperty("--length", `${length.value}px`);
  const length = el("input", {
    type: "range",
    min: 150,
    max: 900,
    value: Math.round(CARD_MM * NOMINAL_PIXELS_PER_MM),
    oninput: resize,
  });
  resize();
  const control = el("label.field", {}, say("calibration_slider"), length);
  await read(say("calibration_title"), prose(say("calibration")), control, card);
  return (length.valueAsNumber / CARD_MM) * devicePixelRatio;
}

export function describeDisplay(density) {
  return {
    screen_width: screen.width,
    screen_height: screen.height,
    pixel_ratio: devicePixelRatio,
    pixels_per_mm: density && density / devicePixelRatio,
  };
}

/** Resolves to a function that gives the side of a stimulus in CSS pixels. */
export async function stimulusSize({ key, size, size_mm: millimetres }, measured) {
  if (!millimetres) return () => size;
  const density = measured ?? recall(`density.${key}`) ?? (await calibrate());
  remember(`density.${key}`, density);
  return () => Math.round((millimetres * density) / devicePixelRatio);
}
