// The query string holds a page's search or filters, and the fragment holds the open texture.

const SAME_STEP_MS = 1000;
let lastWrite = { source: null, time: 0 };

export function readQuery() {
  return new URLSearchParams(location.search);
}

export function readOpenTexture() {
  return new URLSearchParams(location.hash.slice(1)).get("texture");
}

export function textureLink(id) {
  return `#${new URLSearchParams({ texture: id })}`;
}

/** The part of a query that a route takes, since an unknown parameter is an error. */
export function only(query, names) {
  return [...query].filter(([name]) => names.includes(name));
}

/** Adds a step to the history. Quick changes from one `source` control share a step. */
export function writeQuery(query, source = null) {
  const search = searchOf(query);
  if (search === location.search && !location.hash) return;
  const time = performance.now();
  const sameStep = source && source === lastWrite.source && time - lastWrite.time < SAME_STEP_MS;
  history[sameStep ? "replaceState" : "pushState"](null, "", location.pathname + search);
  lastWrite = { source, time };
}

/** Rewrites the present step of the history. */
export function replaceQuery(query) {
  history.replaceState(null, "", location.pathname + searchOf(query) + location.hash);
}

/** Calls `show` now, and whenever a link or Back or Forward changes the address. */
export function followAddress(show) {
  addEventListener("popstate", () => {
    lastWrite = { source: null, time: 0 };
    show();
  });
  show();
}

function searchOf(query) {
  return query.size ? `?${query}` : "";
}
