import { postFiles } from "../shared/api.js";
import { button, setOptions } from "../shared/controls.js";
import { el, fill } from "../shared/dom.js";
import { percent } from "../shared/format.js";
import { errorNotice, loading } from "../shared/states.js";

// From dark to light, so that it reads without colour vision.
const RAMP = [
  [20, 10, 70],
  [190, 50, 110],
  [255, 230, 70],
];
const CANVAS_SIDE = 256;
const EVEN_WITHIN = 0.1;
const PLACES = [
  ["top left", "top", "top right"],
  ["left", "centre", "right"],
  ["bottom left", "bottom", "bottom right"],
];

/** A button that lays over `picture` how far each region speaks for one of `labels`. */
export function heatmapControl({ entry, frame, picture }, model, labels) {
  const choice = el("select", { "aria-label": "Label to explain", hidden: true, onchange: show });
  const toggle = button("Heat map", () => (choice.hidden ? show() : hide()), ".small");
  const reading = el("div.heat-reading", { "aria-live": "polite" });
  const node = el("div.stack", {}, el("div.row", {}, toggle, choice), reading);
  const known = new Map();
  let latest = null;

  function setOpen(open) {
    latest = Symbol();
    choice.hidden = !open;
    toggle.ariaPressed = String(open);
    frame.querySelector("canvas")?.remove();
    fill(reading, open && loading("Looking at each region…"));
  }

  function hide() {
    setOpen(false);
  }

  async function show() {
    setOpen(true);
    const [mine, label] = [latest, choice.value];
    const query = { model: model.name, version: model.version, label };
    if (!known.has(label)) known.set(label, postFiles("/classify/heatmap", [entry], { query }));
    try {
      const { evidence } = await known.get(label);
      await picture.decode().catch(() => null);
      // Another model's answer may have taken this one's place meanwhile.
      if (mine !== latest || !node.isConnected) return;
      frame.append(overlay(evidence, picture));
      fill(reading, legend(), el("p.muted", {}, inWords(evidence, label)));
    } catch (error) {
      known.delete(label);
      if (mine === latest) fill(reading, errorNotice(error));
    }
  }

  setOptions(
    choice,
    labels.map((label) => [label, label]),
  );
  hide();
  return node;
}

function colour(probability) {
  const along = probability * (RAMP.length - 1);
  const stop = Math.min(Math.floor(along), RAMP.length - 2);
  return RAMP[stop].map((low, channel) => low + (RAMP[stop + 1][channel] - low) * (along - stop));
}

/** It has the picture's proportions, so that the two fit their frame alike. */
function overlay(evidence, { naturalWidth, naturalHeight }) {
  const cells = el("canvas", { width: evidence[0].length, height: evidence.length });
  const pixels = Uint8ClampedArray.from(evidence.flat().flatMap((cell) => [...colour(cell), 255]));
  cells.getContext("2d").putImageData(new ImageData(pixels, cells.width), 0, 0);
  const sides = [naturalWidth || 1, naturalHeight || 1];
  const [width, height] = sides.map((side) => Math.ceil((side * CANVAS_SIDE) / Math.max(...sides)));
  const canvas = el("canvas", { width, height, "aria-hidden": "true" });
  canvas.getContext("2d").drawImage(cells, 0, 0, width, height);
  return canvas;
}

function legend() {
  const bar = el("i");
  bar.style.background = `linear-gradient(to right, ${RAMP.map((stop) => `rgb(${stop})`)})`;
  return el("div.heat-legend.muted", { "aria-hidden": "true" }, "0%", bar, "100%");
}

function inWords(evidence, label) {
  const cells = evidence.flat();
  const [least, most] = [Math.min(...cells), Math.max(...cells)];
  const opening = `Light regions, seen alone, look like ${label} to the model.`;
  if (most - least < EVEN_WITHIN) {
    return `${opening} All are about alike, at ${percent((least + most) / 2)}.`;
  }
  function placeOf(value) {
    const [index, columns] = [cells.indexOf(value), evidence[0].length];
    const third = (position, length) => Math.floor((3 * position) / length);
    const row = third(Math.floor(index / columns), evidence.length);
    return `${PLACES[row][third(index % columns, columns)]} (${percent(value)})`;
  }
  return `${opening} Most at the ${placeOf(most)}, least at the ${placeOf(least)}.`;
}
