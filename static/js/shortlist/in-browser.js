// The one shortlist of a visitor who may not change the library. It stays in their browser.

import { ApiError, get } from "../shared/api.js";
import { number } from "../shared/format.js";

const KEY = "texsense.kept";
// As many as the server takes in one request.
const MOST = 1000;

function read() {
  return JSON.parse(localStorage.getItem(KEY)) ?? [];
}

function write(entries) {
  localStorage.setItem(KEY, JSON.stringify(entries));
}

export function forget(ids) {
  write(read().filter(({ id }) => !ids.includes(id)));
}

/** The textures with these ids and their values, by id. */
export async function vectorsOf(textures) {
  const query = textures.map(({ id }) => ["id", id]);
  const { items } = query.length ? await get("/vectors", query) : { items: [] };
  return new Map(items.map((item) => [item.id, item]));
}

export async function load() {
  const entries = read();
  const found = await vectorsOf(entries);
  // Another library, such as the demo, may have been served at this address with the same ids.
  const items = entries.flatMap(({ id, name, thumbnail_url: picture }) => {
    const texture = found.get(id);
    return texture?.name === name || texture?.thumbnail_url === picture ? [texture] : [];
  });
  const query = new URLSearchParams(items.map(({ id }) => ["id", id]));
  return { id: null, name: "Shortlist", items, download_url: `/textures/download?${query}` };
}

export function add(_, { id, name, thumbnail_url }) {
  forget([id]);
  if (read().length >= MOST) {
    const cause = `A shortlist holds ${number(MOST)} textures at most.`;
    throw new ApiError(null, { cause, mend: "Remove some, or sign in to start another." });
  }
  write([...read(), { id, name, thumbnail_url }]);
  return load();
}

export function remove(_, { id }) {
  forget([id]);
  return load();
}

export function reorder(_, order) {
  const place = ({ id }) => (order.includes(id) ? order.indexOf(id) : order.length);
  write(read().sort((first, second) => place(first) - place(second)));
  return load();
}
