import { only } from "../shared/address.js";
import { get } from "../shared/api.js";
import { el, fill } from "../shared/dom.js";
import { oneAtATime } from "../shared/timing.js";

const SCOPE = ["group", "source", "study", "collection", "label", "colour"];

/** Each slider's histogram of the library, and the examples that show above the one in use. */
export function libraryScales() {
  const histograms = new Map();
  const strip = el("div.scale-examples", { "aria-hidden": "true", hidden: true });
  let scales = {};
  let scope = null;
  let rowInUse = null;
  document.body.append(strip);

  const refresh = oneAtATime(async () => {
    // The results report what is wrong with a query, and sliders work without their scales.
    scales = (await get("/scales", scope).catch(() => null))?.attributes ?? {};
    for (const [key, node] of histograms) fill(node, bars(scales[key]?.histogram ?? []));
  });

  function follow(query) {
    const next = String(new URLSearchParams(only(query, SCOPE)));
    if (next === scope) return;
    scope = next;
    refresh();
  }

  function showExamples(key, row) {
    const examples = scales[key]?.examples ?? [];
    fill(strip, examples.map(example));
    strip.hidden = !examples.length;
    rowInUse = row;
    place();
  }

  function place() {
    const { left, top, width } = rowInUse.getBoundingClientRect();
    for (const [name, pixels] of Object.entries({ left, top, width })) {
      strip.style.setProperty(`--${name}`, `${pixels}px`);
    }
  }

  function attach(key, row) {
    const histogram = el("div.histogram", { "aria-hidden": "true" });
    histograms.set(key, histogram);
    row.prepend(histogram);
    for (const input of row.querySelectorAll("input")) {
      input.addEventListener("pointerenter", () => showExamples(key, row));
      input.addEventListener("focus", () => {
        if (input.matches(":focus-visible")) showExamples(key, row);
      });
      for (const type of ["pointerleave", "blur"]) input.addEventListener(type, hideExamples);
    }
  }

  function hideExamples() {
    strip.hidden = true;
  }

  addEventListener("scroll", () => strip.hidden || place(), { capture: true });
  addEventListener("keydown", ({ key }) => key === "Escape" && hideExamples());
  return { attach, follow, refresh };
}

function bars(counts) {
  const tallest = Math.max(...counts, 1);
  return counts.map((count) => {
    const bar = el(count ? "i.some" : "i");
    bar.style.setProperty("--height", count / tallest);
    return bar;
  });
}

function example({ value, thumbnail_url: src }) {
  return el("span.figure", {}, el("img", { src, alt: "" }), value.toFixed(1));
}
