import { keepButton, keepable, showKept } from "../shortlist/keeping.js";
import { textureLink } from "./address.js";
import { el, fill, setText } from "./dom.js";
import { percent, stem } from "./format.js";
import { predictionSource } from "./labels.js";

const SPARE_TILES = 600;
const STAND_IN_MS = 600;

/** A grid that keeps each texture's tile across answers, so that a reordering loads nothing. */
export function tileGrid(describe) {
  const node = el("ul.tiles", { role: "list" });
  const tiles = new Map();
  let shown = [];

  function tileFor(texture) {
    const known = tiles.get(texture.id);
    const tile = known?.source === texture.thumbnail_url ? known : newTile(texture);
    // A Map keeps the order of insertion, which leaves the least recently used in front.
    tiles.delete(texture.id);
    tiles.set(texture.id, tile);
    return tile;
  }

  function show(textures) {
    const next = textures.map((texture, place) => {
      const tile = tileFor(texture);
      setText(tile.name, stem(texture.name));
      tile.link.title = texture.name;
      fill(tile.details, describe(texture));
      showPrediction(tile.prediction, texture.predicted);
      showKept(tile.item);
      if (!tile.image.complete) standIn(tile, shown[place]);
      return tile;
    });
    const items = next.map(({ item }) => item);
    arrange(node, items);
    // A drag would otherwise queue thousands of thumbnails ahead of those in view.
    for (const { id, item, image } of shown) {
      if (item.parentNode || image.complete) continue;
      image.removeAttribute("src");
      if (tiles.get(id)?.item === item) tiles.delete(id);
    }
    shown = next;
    const surplus = Math.max(0, tiles.size - items.length - SPARE_TILES);
    for (const id of [...tiles.keys()].slice(0, surplus)) tiles.delete(id);
  }

  return { node, show };
}

/** Until its own arrives, a tile keeps the picture that was in its place, so a drag doesn't flash. */
function standIn({ image }, before) {
  if (!before || before.image === image) return;
  const { complete, style } = before.image;
  image.style.backgroundImage = complete ? `url("${before.source}")` : style.backgroundImage;
  setTimeout(() => (image.style.backgroundImage = ""), STAND_IN_MS);
}

function newTile(texture) {
  const { id, thumbnail_url: source } = texture;
  const image = el("img", { alt: "", fetchpriority: "low", decoding: "async", src: source });
  const name = el("span.tile-name");
  const details = el("span.tile-details");
  const prediction = el("span.tile-details.predicted");
  const swatch = el("span.swatch", {}, image);
  const link = el("a.tile", { href: textureLink(id) }, swatch, name, details, prediction);
  const item = keepable(el("li", {}, link, keepButton(texture)), texture);
  return { id, item, link, image, name, details, prediction, source };
}

function showPrediction(line, predicted) {
  fill(
    line,
    predicted && [
      el("em", { title: predictionSource(predicted) }, `Predicted: ${predicted.label}`),
      el("span.figure", {}, percent(predicted.probability)),
    ],
  );
}

/** Leaves alone the items that are in place already, since a move drops the focus. */
export function arrange(parent, items) {
  const focused = parent.contains(document.activeElement) && document.activeElement;
  const kept = new Set(items);
  for (const child of [...parent.children]) if (!kept.has(child)) child.remove();
  let next = parent.firstElementChild;
  for (const item of items) {
    if (item === next) next = next.nextElementSibling;
    else parent.insertBefore(item, next);
  }
  if (focused) focused.focus({ preventScroll: true });
}
