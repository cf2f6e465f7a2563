import { button } from "../shared/controls.js";
import { confirmed, reporting } from "../shared/dialogs.js";
import { el, setText } from "../shared/dom.js";
import { askToExclude } from "../shared/exclusion.js";
import { count, number } from "../shared/format.js";
import { arrange } from "../shared/tiles.js";
import { groupTitle, redrawing, row, table } from "./parts.js";

const HEADINGS = ["Participant", "Group", "State", "Answers", "Median time", "Flags", "Actions"];
const STATES = {
  invited: "Not started",
  active: "Rating now",
  abandoned: "Abandoned",
  finished: "Finished",
};
const FLAGS = {
  straight_lining: "Straight-lining",
  speed: "Too fast",
  repeats: "Poor repeats",
  disagreement: "Disagrees",
};

/** Rows stay in place while their figures change, so that a click never lands on someone else. */
export function participantTable({ choices, send }, onChange) {
  const body = el("tbody");
  const rows = new Map();
  const listing = table("Participants' progress", HEADINGS, body);
  const empty = el("p.muted", {}, "Nobody has started yet.");
  const search = el("input", { type: "search", "aria-label": "Code", placeholder: "Code" });
  const flagged = el("input", { type: "checkbox" });
  const filters = el(
    "div.row",
    { oninput: () => show(latest) },
    search,
    el("label.check", {}, flagged, "Flagged only"),
  );
  let latest = [];

  function newRow(person) {
    const path = `/participants/${person.rater}`;
    const include = reporting(() => send("DELETE", `${path}/exclusion`).then(() => onChange()));
    const exclude = () =>
      askToExclude(person.rater, {
        suggestion: flagNames(person),
        save: (json) => send("PUT", `${path}/exclusion`, { json }),
        onSaved: onChange,
      });
    const toggle = () => (person.excluded ? include() : exclude());
    const withdraw = reporting(async () => {
      const agreed = await confirmed({
        title: `Withdraw ${person.rater}?`,
        text: `This deletes their link and ${count(person.answered, "answer")} for good, from snapshots too. To leave them out of the results only, exclude them instead.`,
        action: "Withdraw for good",
      });
      if (!agreed) return;
      await send("DELETE", path, { query: { confirm: true } });
      await onChange();
    });
    const exclusion = button("Exclude", toggle, ".small");
    const buttons = el("div.row", {}, exclusion, button("Withdraw", withdraw, ".small.danger"));
    const node = row(person.rater, "", "", "", "", "", buttons);
    const showFlags = redrawing(node.cells[5], (flags) => flags.map(flagNote));

    function update(now) {
      person = now;
      const texts = [
        groupTitle(choices.groups, now.group),
        now.excluded ? "Excluded" : STATES[now.state],
        now.total ? `${number(now.answered)} of ${number(now.total)}` : "",
        now.median_ms === null ? "" : `${(now.median_ms / 1000).toFixed(1)} s`,
      ];
      texts.forEach((text, index) => setText(node.cells[index + 1], text));
      showFlags(now.flags);
      setText(exclusion, now.excluded ? "Include" : "Exclude");
      exclusion.hidden = now.state === "invited";
      node.classList.toggle("excluded", now.excluded);
      return node;
    }
    return update;
  }

  function show(people) {
    latest = people;
    const code = search.value.trim().toLowerCase();
    const matches = ({ rater, flags }) =>
      rater.includes(code) && (flags.length || !flagged.checked);
    for (const person of people)
      if (!rows.has(person.rater)) rows.set(person.rater, newRow(person));
    arrange(
      body,
      people.filter(matches).map((person) => rows.get(person.rater)(person)),
    );
    listing.hidden = filters.hidden = !people.length;
    empty.hidden = people.length > 0;
  }

  return { node: el("div.stack.people", {}, filters, listing, empty), show };
}

function flagNames({ flags }) {
  return flags.map(({ kind }) => FLAGS[kind]).join(", ");
}

function flagNote({ kind, detail }) {
  return el("details.flag", {}, el("summary", {}, FLAGS[kind]), el("p.muted", {}, detail));
}
