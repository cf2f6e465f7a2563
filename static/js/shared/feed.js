import { button } from "./controls.js";
import { el, fill } from "./dom.js";
import { errorNotice, loading } from "./states.js";
import { tileGrid } from "./tiles.js";
import { keepChecking, oneAtATime } from "./timing.js";

const PAGE = 48;
const LIVE_TILES = 5 * PAGE;
const LARGEST_REQUEST = 1000;
const STALE_AFTER_MS = 500;

/**
 * A grid of textures that follows a query, grows on scroll and notices changes to the library.
 * All of that shares one request at a time, so an old answer cannot land on a newer one.
 *
 * fetchPage(query, offset, size)  resolves to {total, items, …}
 * describe(texture, answer)       the line under a tile
 * whenEmpty(query)                what stands in for an empty grid
 * mend(error, query)              buttons to offer with an error
 * onAnswer(answer, query)         called as an answer is shown
 * onLibraryChange()               called when the number of matches changes by itself, or an error ends
 */
export function textureFeed(container, options) {
  const { fetchPage, describe, whenEmpty, mend, onAnswer, onLibraryChange } = options;
  const grid = tileGrid((texture) => describe(texture, shown.answer));
  const state = el("div.feed-state", {}, loading("Loading textures…"));
  const more = button("Show more", showMore, ".more");
  let wanted = null;
  let shown = null;
  let stateKey = null;
  let lively = false;
  let following = null;

  const load = oneAtATime(async () => {
    const asked = wanted;
    const started = performance.now();
    try {
      const next = await fetchWanted(asked);
      // Mid-drag, a prompt answer is worth showing though the slider has moved on. A late one isn't.
      if (wanted.query !== asked.query && performance.now() - started > STALE_AFTER_MS) return;
      present(next);
    } catch (error) {
      if (wanted.query === asked.query) presentError(error, asked.query);
    }
    if (wanted === asked) container.ariaBusy = null;
  });

  async function fetchWanted({ query, size, extend }) {
    const kept = extend && shown?.query === query ? shown.textures : [];
    const textures = new Map(kept.map((texture) => [texture.id, texture]));
    let offset = kept.length;
    let answer;
    do {
      const batch = Math.min(Math.max(size - offset, PAGE), LARGEST_REQUEST);
      answer = await fetchPage(new URLSearchParams(query), offset, batch);
      for (const texture of answer.items) textures.set(texture.id, texture);
      offset += batch;
    } while (offset < Math.min(size, answer.total));
    return { query, answer, textures: [...textures.values()] };
  }

  function present(next) {
    const { query, answer, textures } = next;
    const recovered = container.classList.contains("outdated");
    const grew = recovered || (shown?.query === query && shown.answer.total !== answer.total);
    shown = next;
    lively = grew || !textures.length;
    grid.show(textures);
    more.hidden = textures.length >= answer.total;
    container.classList.remove("outdated");
    if (textures.length) setState("", () => null);
    else setState(`empty ${query}`, () => whenEmpty(new URLSearchParams(query)));
    onAnswer?.(answer, new URLSearchParams(query));
    if (grew) onLibraryChange();
    // Observing afresh reports a button that is still in view, as on a very tall screen.
    nearEnd.unobserve(more);
    nearEnd.observe(more);
  }

  function presentError(error, query) {
    lively = error.passing;
    more.hidden = true;
    container.classList.add("outdated");
    setState(`error ${error.message}`, () =>
      errorNotice(
        error,
        error.passing ? button("Try again", refresh) : mend(error, new URLSearchParams(query)),
      ),
    );
  }

  /** A repeated check must not redraw a message, and take the focus off its button. */
  function setState(key, build) {
    if (key !== stateKey) fill(state, build());
    stateKey = key;
  }

  function showMore() {
    if (shown.query !== wanted.query) return;
    wanted = { query: shown.query, size: shown.textures.length + PAGE, extend: true };
    load();
  }

  function refresh() {
    wanted = { ...wanted, extend: false };
    return load();
  }

  function follow(query) {
    if (String(query) === wanted?.query) return;
    wanted = { query: String(query), size: PAGE, extend: false };
    container.ariaBusy = "true";
    following = load();
  }

  const nearEnd = new IntersectionObserver(
    (entries) => entries.at(-1).isIntersecting && showMore(),
    { rootMargin: "400px", scrollMargin: "400px" },
  );
  more.hidden = true;
  container.classList.add("feed");
  fill(container, state, grid.node, more);
  keepChecking(async () => {
    if (!container.checkVisibility()) return false;
    // Far down a long list, tiles should not shift under the reader.
    if (wanted.size <= LIVE_TILES || container.classList.contains("outdated")) await refresh();
    return lively;
  });
  return { follow, refresh, settled: () => following };
}
