import { get } from "../shared/api.js";
import { button } from "../shared/controls.js";
import { byId, el, setText } from "../shared/dom.js";
import { textureFeed } from "../shared/feed.js";
import { count, number } from "../shared/format.js";
import { blank, emptyLibrary, loading } from "../shared/states.js";
import { NARROWING } from "./filters.js";

/** The ranked grid. `change(query => …)` alters the search. */
export function searchResults({ demo, change, reset, onAnswer, onLibraryChange }) {
  function without(text, names) {
    return button(text, () => change((query) => names.forEach((name) => query.delete(name))));
  }

  function whenEmpty(query) {
    if (query.get("source") === "rated") {
      return blank(
        "No rated textures match",
        "Nobody in this group has rated a texture on everything that you ask for.",
        without("Include estimates", ["source"]),
        el("a.button", { href: "/add" }, "Import ratings"),
      );
    }
    if (NARROWING.some((name) => query.has(name))) {
      return blank(
        "Nothing matches these filters",
        "Widen them to see more.",
        without("Clear filters", NARROWING),
      );
    }
    if ([...query.keys()].some((name) => name !== "group")) {
      return blank(
        "No texture has these values yet",
        "New textures show once their estimates are ready. Your own attributes need ratings.",
        button("Reset the search", reset),
      );
    }
    return demo ? loading("Drawing the demo's textures…") : emptyLibrary();
  }

  return textureFeed(byId("tiles"), {
    async fetchPage(query, offset, k) {
      const answer = await get("/retrieve", [...query, ["k", k], ["offset", offset]]);
      return { ...answer, items: answer.results };
    },
    describe,
    whenEmpty,
    mend: ({ field }, query) =>
      [
        query.has(field) && without(`Search without ${field}`, [field]),
        button("Reset the search", reset),
      ].filter(Boolean),
    onAnswer(answer, query) {
      setText(byId("count"), summary(answer));
      onAnswer(answer, query);
    },
    onLibraryChange,
  });
}

function describe({ distance, estimated }, answer) {
  const ranked = Object.keys(answer.query).length > 0;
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

function summary({ total, rated, estimated, query }) {
  if (!total) return "No textures";
  const parts = [count(total, "texture")];
  if (rated && estimated) parts.push(`${number(rated)} rated`);
  if (Object.keys(query).length) parts.push("by distance");
  return parts.join(" · ");
}
