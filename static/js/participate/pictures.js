import { el } from "../shared/dom.js";
import { persist } from "./calls.js";

// A browser opens six connections to a server, and answers must not wait behind images.
const AT_ONCE = 3;
const PATIENCE_MS = 90_000;
const downloads = new Map();
const decoded = new Map();

/** Holds the files in memory, so that a session runs on with no network. */
export function downloadAll(urls) {
  const waiting = new Set(urls).values();
  async function work() {
    for (const url of waiting) await download(url);
  }
  for (let worker = 0; worker < AT_ONCE; worker++) work();
}

function download(url) {
  async function attempt(signal) {
    const response = await fetch(url, { signal });
    const blob = await response.blob();
    if (!response.ok || !blob.type.startsWith("image/")) throw new Error("No image came.");
    return URL.createObjectURL(blob);
  }
  if (!downloads.has(url)) downloads.set(url, persist(attempt, { patience: PATIENCE_MS }));
  return downloads.get(url);
}

/** Keeps these images decoded, and lets go of the others. */
export function prepare(urls) {
  for (const url of decoded.keys()) if (!urls.includes(url)) decoded.delete(url);
  for (const url of urls) picture(url);
}

/** Resolves to an element that paints whole in its first frame. */
export function picture(url) {
  async function decode() {
    const src = await download(url);
    const image = el("img", { src, alt: "", decoding: "sync", draggable: "false", tabindex: -1 });
    await persist(() => image.decode());
    return image;
  }
  if (!decoded.has(url)) decoded.set(url, decode());
  return decoded.get(url);
}

/** An image that nobody times, and that appears when it has arrived. */
export function illustration(url, alt) {
  const image = el("img", { alt, draggable: "false" });
  download(url).then((src) => (image.src = src));
  return image;
}
