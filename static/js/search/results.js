import { button } from "../shared/controls.js";
import { el } from "../shared/dom.js";
import { textureFeed } from "../shared/feed.js";
import { count, number } from "../shared/format.js";
import { blank, emptyLibrary, loading } from "../shared/states.js";
import { isLimit } from "./limits.js";
import { byDescriptor, ranking } from "./ranking.js";

const NARROWING = ["collection", "label", "source", "study", "colour"];

/** The ranked grid. `change(query => …)` alters the search. */
export function searchResults(container, { demo, change, reset, onAnswer, onLibraryChange }) {
  function without(text, names) {
    return button(text, () => change((query) => names.forEach((name) => query.delete(name))));
  }

  function whenEmpty(query) {
    if (query.get("source") === "rated" && !byDescriptor(query)) {
      return blank(
        "No rated textures match",
        "Nobody in this group has rated a texture on everything that you ask for.",
        without("Include estimates", ["source"]),
        el("a.button", { href: "/add" }, "Import ratings"),
      );
    }
    const filters = [...query.keys()].filter((name) => NARROWING.includes(name) || isLimit(name));
    if (filters.length) {
      return blank(
        "Nothing matches these filters",
        "Widen them to see more.",
        without("Clear filters", filters),
      );
    }
    if (byDescriptor(query)) {
      return blank(
        "Nothing to compare it with yet",
        "Textures show here once they are indexed.",
        without("Search by the sliders", ["descriptor"]),
      );
    }
    if ([...query.keys()].some((name) => name !== "group" && name !== "compare")) {
      return blank(
        "No texture has these values yet",
        "New textures show once their estimates are ready. Your own attributes need ratings.",
        button("Reset the search", reset),
      );
    }
    return demo ? loading("Drawing the demo's textures…") : emptyLibrary();
  }

  return textureFeed(container, {
    async fetchPage(query, offset, k) {
      const answer = await ranking(query, offset, k);
      const ranked = byDescriptor(query) || Object.keys(answer.query).length > 0;
      return { ...answer, items: answer.results, ranked };
    },
    describe,
    whenEmpty,
    mend: ({ field }, query) =>
      [
        query.has(field) && without(`Search without ${field}`, [field]),
        button("Reset the search", reset),
      ].filter(Boolean),
    onAnswer,
    onLibraryChange,
  });
}

function describe({ distance, estimated }, { ranked }) {
  return [
    estimated
      ? el("span.source", {}, el("i.mark.estimate"), "estimated")
      : el("span.source", {}, el("i.mark.rated"), "rated"),
    ranked &&
      el(
        "span.distance.figure",
        { title: "Distance from your search: 0 is an exact match" },
        el("span.visually-hidden", {}, " distance "),
        distance.toFixed(2),
      ),
  ];
}

export function summary({ total, rated, estimated, ranked }) {
  if (!total) return "No textures";
  const parts = [count(total, "texture")];
  if (rated && estimated) parts.push(`${number(rated)} rated`);
  if (ranked) parts.push("by distance");
  return parts.join(" · ");
}
