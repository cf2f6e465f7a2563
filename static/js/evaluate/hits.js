import { get } from "../shared/api.js";
import { button } from "../shared/controls.js";
import { el, fill, setText } from "../shared/dom.js";
import { number, percent } from "../shared/format.js";
import { errorNotice } from "../shared/states.js";
import { oneAtATime } from "../shared/timing.js";

const HELD_OUT =
  "From the first split. Under each hit is the share of the attributes that it meets.";

/** One query at a time. `chosen.query` keeps the place while the rest of the page changes. */
export function hitsCard(path, group, chosen) {
  const place = el("span.muted.figure", { role: "status" });
  const about = el("p.muted");
  const rows = el(group.grey ? "div.hits.grey" : "div.hits");

  const load = oneAtATime(async () => {
    const wanted = { group: group.group, offset: chosen.query % group.queries, limit: 1 };
    try {
      const [query] = (await get(`${path}/queries`, wanted)).items;
      setText(place, `Query ${number(query.number)} of ${number(group.queries)}`);
      setText(about, query.asked?.question ?? HELD_OUT);
      fill(
        rows,
        row("Target", [picture(query.target, query.target.name)]),
        Object.entries(query.hits).map(([key, hits]) =>
          row(
            group.methods[key].name,
            hits.slice(0, chosen.k).map((hit) => picture(hit, verdict(hit, query))),
          ),
        ),
      );
    } catch (error) {
      fill(rows, errorNotice(error));
    }
  });
  function step(by) {
    chosen.query = (chosen.query + by + group.queries) % group.queries;
    load();
  }
  const stepper = (text, by) => button(text, () => step(by), ".small");
  load();

  return el(
    "section.card.stack",
    { "aria-label": "Hits" },
    el(
      "div.row.spread",
      {},
      el("h3", {}, "Hits, method by method"),
      el("div.row", {}, place, stepper("Previous", -1), stepper("Next", 1)),
    ),
    about,
    rows,
  );
}

function row(name, pictures) {
  return el("div", {}, el("h4", {}, name), el("ol", {}, pictures));
}

function picture({ name, thumbnail_url: src }, caption) {
  const alt = caption === name ? "" : name;
  const image = src ? el("img", { src, alt, title: name }) : el("span.gone", {}, "Deleted");
  return el("li", {}, image, caption);
}

function verdict({ met }, { asked }) {
  if (!asked) return percent(met);
  if (met === null) return "Missing";
  return met ? el("span.meets", {}, "Meets") : el("span.fails", {}, "Fails");
}
