import { el, fill } from "../shared/dom.js";

const STATUS = { draft: "Draft", open: "Open", closed: "Closed" };

export function studyLink({ id }) {
  return `/lab?study=${id}`;
}

export function backLink() {
  return el("a.muted", { href: "/lab" }, "All studies");
}

export function statusBadge({ status }) {
  return el(`span.badge.${status}`, {}, STATUS[status]);
}

export function card(title, text, ...content) {
  return el(
    "section.card.stack",
    { "aria-label": title },
    el("div", {}, el("h2", {}, title), text && el("p.muted", {}, text)),
    ...content,
  );
}

export function field(label, control, hint) {
  return el("label.field", {}, label, control, hint && el("small", {}, hint));
}

export function outcome() {
  return el("div.outcome", { "aria-live": "polite" });
}

/** It scrolls sideways on a phone, by keyboard too. */
export function table(label, headings, body) {
  const heading = (text) => el("th", { scope: "col" }, text);
  return el(
    "div.sideways",
    { role: "region", "aria-label": label, tabindex: 0 },
    el("table", {}, el("thead", {}, el("tr", {}, headings.map(heading))), body),
  );
}

export function row(heading, ...cells) {
  const cell = (content) => el("td", {}, content);
  return el("tr", {}, el("th", { scope: "row" }, heading), cells.map(cell));
}

/** Redraws `node` only when the data differ, so that polling leaves focus and selection alone. */
export function redrawing(node, draw) {
  let drawn = null;
  return (data) => {
    if (JSON.stringify(data) !== drawn) fill(node, draw(data));
    drawn = JSON.stringify(data);
  };
}

/** A dry run's group is the twin of a real one. */
export function groupTitle(groups, key) {
  return groups.find((group) => group.key === key?.replace(/-simulated$/, ""))?.name ?? key ?? "";
}
