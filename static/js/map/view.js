// A view is the point of the map at the middle of the frame, and a zoom at which 1 shows it all.
// Both run from the top left, as on the screen.

export const WHOLE = { x: 0.5, y: 0.5, zoom: 1 };
const MAX_ZOOM = 32;

function clamp(value, low, high) {
  return Math.min(Math.max(value, low), high);
}

function inBounds({ x, y, zoom }) {
  const half = 0.5 / zoom;
  return { x: clamp(x, half, 1 - half), y: clamp(y, half, 1 - half), zoom };
}

/** Moves by shares of the frame. */
export function panned({ x, y, zoom }, right, down) {
  return inBounds({ x: x + right / zoom, y: y + down / zoom, zoom });
}

/** Keeps still the point that lies `right` and `down` of the middle, in shares of the frame. */
export function zoomed({ x, y, zoom }, factor, right = 0, down = 0) {
  const next = clamp(zoom * factor, 1, MAX_ZOOM);
  const drift = 1 / zoom - 1 / next;
  return inBounds({ x: x + right * drift, y: y + down * drift, zoom: next });
}

export function readView(query) {
  const [x, y, zoom] = (query.get("view") ?? "").split("_").map(Number);
  if (![x, y, zoom].every(Number.isFinite)) return WHOLE;
  return inBounds({ x, y, zoom: clamp(zoom, 1, MAX_ZOOM) });
}

export function writeView(query, { x, y, zoom }) {
  if (zoom === 1) query.delete("view");
  else query.set("view", [x.toFixed(4), y.toFixed(4), zoom.toFixed(2)].join("_"));
}
