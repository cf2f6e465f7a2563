import { textureLink } from "../shared/address.js";
import { get } from "../shared/api.js";
import { el, fill } from "../shared/dom.js";
import { errorNotice } from "../shared/states.js";
import { tileGrid } from "../shared/tiles.js";
import { oneAtATime } from "../shared/timing.js";

const COUNT = 12;
const STRATEGIES = {
  diverse: "A varied first set, which covers the library.",
  informative: "The textures that would teach the estimates the most.",
};

/** `group()` gives the key of the group that the ratings are meant to teach. */
export function suggestions(container, group) {
  const grid = tileGrid(() => null);
  const lead = el("div.muted");
  const visited = new Set();
  let textures = [];
  fill(container, lead, grid.node);

  const refresh = oneAtATime(async () => {
    try {
      const { strategy, items } = await get("/suggestions", { group: group(), count: COUNT });
      textures = items;
      fill(
        lead,
        items.length
          ? `${STRATEGIES[strategy]} What you rate here goes into your own group alone.`
          : "There is nothing to suggest: add textures that have no ratings yet.",
      );
    } catch (error) {
      textures = [];
      fill(lead, errorNotice(error));
    }
    grid.show(textures);
  });

  /** Opens the first suggestion not yet seen, and returns whether there was one. */
  function openNext(current) {
    visited.add(current.id);
    const next = textures.find(({ id }) => !visited.has(id));
    if (next) location.replace(textureLink(next.id));
    return Boolean(next);
  }
  return { refresh, openNext };
}
