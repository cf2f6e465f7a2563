import { el } from "./dom.js";

const SECTIONS = {
  Textures: [
    ["/", "Search"],
    ["/explore", "Map"],
    ["/library", "Library"],
    ["/shortlist", "Shortlist"],
    ["/add", "Add"],
    ["/trust", "Trust"],
  ],
  Research: [
    ["/lab", "Studies"],
    ["/agreement", "Agreement"],
    ["/evaluate", "Evaluate"],
  ],
  Models: [
    ["/identify", "Identify"],
    ["/compare", "Compare"],
    ["/docs", "API"],
  ],
};

/** Each section is a popover. Where there is room, the style sheet lays them all out in a row. */
export function navigation() {
  return el("nav.pages", { "aria-label": "Pages" }, Object.entries(SECTIONS).map(section));
}

function section([name, pages]) {
  const id = `pages-${name}`;
  const link = ([href, text]) =>
    el("a", { href, "aria-current": href === location.pathname && "page" }, text);
  return el(
    "div",
    {},
    el("button.quiet.icon-chevron", { type: "button", popovertarget: id }, name),
    el("div", { id, popover: true, role: "group", "aria-label": name }, pages.map(link)),
  );
}
