// The library's shortlists. The browser remembers only which of them is in use.

import { get, list, request } from "../shared/api.js";
import * as inBrowser from "./in-browser.js";

const KEY = "texsense.shortlist";
const NONE = { id: null, name: "Shortlist", items: [] };

export function use({ id }) {
  localStorage.setItem(KEY, id);
}

export async function load() {
  await takeOverFromBrowser();
  const all = await list("/shortlists");
  const chosen = all.find(({ id }) => String(id) === localStorage.getItem(KEY)) ?? all.at(-1);
  return chosen ? get(`/shortlists/${chosen.id}`) : NONE;
}

async function takeOverFromBrowser() {
  const ids = (await inBrowser.load()).items.map(({ id }) => id);
  if (!ids.length) return;
  await addToNamed("Kept before signing in", ids);
  inBrowser.forget(ids);
}

async function addToNamed(name, textures) {
  const known = (await list("/shortlists")).find((each) => each.name === name);
  const shortlist = await (known
    ? addTo(known, textures)
    : request("POST", "/shortlists", { json: { name, textures } }));
  use(shortlist);
  return shortlist;
}

function addTo({ id }, textures) {
  return request("POST", `/shortlists/${id}/textures`, { json: { textures } });
}

export function add(shortlist, { id }) {
  return shortlist.id ? addTo(shortlist, [id]) : addToNamed(shortlist.name, [id]);
}

export function remove(shortlist, { id }) {
  return request("DELETE", `/shortlists/${shortlist.id}/textures/${id}`);
}

export function reorder({ id }, order) {
  return request("PATCH", `/shortlists/${id}`, { json: { order } });
}
