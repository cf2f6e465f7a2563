import { textureLink } from "../shared/address.js";
import { el } from "../shared/dom.js";
import { stem } from "../shared/format.js";
import { arrange } from "../shared/tiles.js";
import { keepable } from "../shortlist/keeping.js";

const CELL_PX = 56;
const TEXTURES_PER_CELL = 3;
const MOST_TEXTURES = 1000;

/** The cells of the map that a view touches. Each doubling of the zoom splits a cell in four. */
export function cellsInView({ x, y, zoom }, frame) {
  const split = 2 ** Math.floor(Math.log2(zoom) + 0.25);
  const [columns, rows] = [frame.clientWidth, frame.clientHeight].map(
    (pixels) => Math.max(1, Math.floor(pixels / CELL_PX)) * split,
  );
  const half = 0.5 / zoom;
  return {
    columns,
    rows,
    left: Math.max(0, Math.floor((x - half) * columns)),
    right: Math.min(columns, Math.ceil((x + half) * columns)),
    top: Math.max(0, Math.floor((y - half) * rows)),
    bottom: Math.min(rows, Math.ceil((y + half) * rows)),
  };
}

/** The parameters of /map, whose y runs upwards. */
export function windowOf({ columns, rows, left, right, top, bottom }) {
  return {
    x0: left / columns,
    x1: right / columns,
    y0: 1 - bottom / rows,
    y1: 1 - top / rows,
    limit: Math.min(MOST_TEXTURES, (right - left) * (bottom - top) * TEXTURES_PER_CELL),
  };
}

/** Shows one texture a cell, so that none overlap. Returns how many that makes. */
export function mosaic(plane) {
  let tiles = new Map();

  return (textures, { columns, rows }) => {
    const chosen = new Map();
    for (const texture of textures) {
      const [across, down] = [texture.x * columns, (1 - texture.y) * rows];
      const column = Math.min(Math.floor(across), columns - 1);
      const row = Math.min(Math.floor(down), rows - 1);
      const cell = row * columns + column;
      // A texture on show keeps its cell, so that the eye can follow it through a zoom.
      const offCentre = Math.hypot(across - column - 0.5, down - row - 0.5);
      const cost = offCentre + (tiles.has(texture.id) ? 0 : 1);
      if (cost < (chosen.get(cell)?.cost ?? Infinity)) {
        chosen.set(cell, { texture, column, row, cost });
      }
    }
    const inReadingOrder = [...chosen].sort(([first], [second]) => first - second);
    tiles = new Map(
      inReadingOrder.map(([, { texture, column, row }]) => {
        const tile = tiles.get(texture.id) ?? keepable(newTile(texture), texture);
        tile.style.setProperty("--column", column);
        tile.style.setProperty("--row", row);
        return [texture.id, tile];
      }),
    );
    plane.style.setProperty("--columns", columns);
    plane.style.setProperty("--rows", rows);
    arrange(plane, [...tiles.values()]);
    return tiles.size;
  };
}

function newTile({ id, name, thumbnail_url: src }) {
  return el(
    "a",
    { href: textureLink(id), title: name, draggable: "false" },
    el("img", { src, alt: stem(name), draggable: "false", fetchpriority: "low" }),
  );
}
