import { get } from "../shared/api.js";
import { facts, segmented } from "../shared/controls.js";
import { el, fill } from "../shared/dom.js";
import { moment } from "../shared/format.js";
import { notice } from "../shared/states.js";
import { hitsCard } from "./hits.js";
import { judgingCard } from "./judging.js";
import { attributesTable, groupsTable, methodsTable } from "./tables.js";

const DOWNLOADS = Object.entries({ html: "Report", csv: "CSV", json: "JSON" });

export function resultView(evaluation) {
  const path = `/evaluations/${evaluation.id}`;
  const groupsOf = () => [evaluation, ...evaluation.compared];
  const chosen = { group: evaluation.group, k: evaluation.k.at(-1), query: 0 };
  const body = el("div.stack");
  const judging =
    evaluation.judged_by === "people" &&
    judgingCard(evaluation, async () => {
      evaluation = await get(path);
      draw();
      return evaluation;
    });

  function chooser(label, name, choices) {
    const control = segmented(label, choices, (value) => {
      chosen[name] = value;
      draw();
    });
    control.show(chosen[name]);
    return choices.length > 1 && control.node;
  }

  function chart(alt, query) {
    // Fetched, since a page reuses the picture of an address however the judgements change.
    const image = el("img.chart", { alt: "", onload: () => URL.revokeObjectURL(image.src) });
    fetch(`${path}/chart?${new URLSearchParams({ k: chosen.k, ...query })}`)
      .then((response) => response.blob())
      .then((svg) => Object.assign(image, { alt, src: URL.createObjectURL(svg) }))
      .catch(() => image.remove());
    return image;
  }

  function draw() {
    const { k } = chosen;
    const group = groupsOf().find((each) => each.group === chosen.group);
    const scored = evaluation.judging?.decided !== 0;
    fill(
      body,
      group.simulated &&
        notice("warning", "These raters are simulated. The figures say nothing about people."),
      methodsCard(evaluation, group, k, scored),
      group.halved.estimates &&
        card(
          "Every method on the half of the textures that estimates search",
          methodsTable("PAP among half of the textures", group.halved, evaluation.k, k, false),
        ),
      scored &&
        card(
          `PAP@${k} by attribute`,
          attributesTable(group, k),
          chart("The table above as a chart", { group: group.group }),
        ),
      scored &&
        evaluation.compared.length > 0 &&
        card(
          "The groups' libraries side by side",
          groupsTable(groupsOf(), k),
          chart("Each group's figures by attribute, as a chart", { of: "groups" }),
        ),
      group.textures && hitsCard(path, group, chosen),
    );
  }
  draw();

  const download = ([format, text]) =>
    el("a.button.small.icon-download", { href: `${path}/export?format=${format}`, download: true }, text);
  return [
    el(
      "div.row.spread",
      {},
      el(
        "div",
        {},
        el("h2", {}, `Evaluation ${evaluation.id}: ${evaluation.title}`),
        el("p.muted", {}, moment(evaluation.created_at)),
      ),
      el("div.row", { role: "group", "aria-label": "Downloads" }, DOWNLOADS.map(download)),
    ),
    judging,
    el(
      "div.row",
      {},
      chooser("Shown group", "group", groupsOf().map((each) => [each.group, each.group_name])),
      chooser("Shown K", "k", evaluation.k.map((k) => [k, `K = ${k}`])),
    ),
    body,
  ];
}

function methodsCard(evaluation, group, k, scored) {
  const parameters = Object.values(group.methods).map((each) => [each.name, each.parameters]);
  const notes = [evaluation.protocol, group.stimuli, ...group.notes].filter(Boolean);
  return card(
    `${group.group_name}: ${group.overview}`,
    scored &&
      methodsTable("PAP by method", group.methods, evaluation.k, k, Boolean(evaluation.judging)),
    Object.entries(group.unavailable).map(([key, reason]) =>
      notice("warning", `${key} is unavailable`, el("p", {}, reason)),
    ),
    el(
      "div.notes.muted",
      {},
      scored && el("p", {}, "Percentages, with 95% intervals from a bootstrap over the queries."),
      notes.map((text) => el("p", {}, text)),
    ),
    group.stimuli &&
      el("details", {}, el("summary", {}, "The methods' parameters"), facts(parameters)),
  );
}

function card(title, ...content) {
  return el("section.card.stack", {}, el("h3", {}, title), ...content);
}
