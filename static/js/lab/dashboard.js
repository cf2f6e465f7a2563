import { segmented } from "../shared/controls.js";
import { el } from "../shared/dom.js";
import { number, percent } from "../shared/format.js";
import { errorNotice, loading, notice } from "../shared/states.js";
import { oneAtATime, pause } from "../shared/timing.js";
import { dryRunCard } from "./dry-run.js";
import { participantTable } from "./participants.js";
import { card, groupTitle, redrawing, row, table } from "./parts.js";

const POLL_MS = 4000;
const COUNTS = {
  finished: "Finished",
  active: "Rating now",
  abandoned: "Abandoned",
  invited: "Not started",
  excluded: "Excluded",
};

export function dashboardTab(context) {
  const { study, choices, send } = context;
  let simulated = study.simulated > 0 && !study.participants;
  const [state, totals, coverage, agreement] = ["div", "dl.totals", "div.stack", "div"].map((tag) =>
    el(tag),
  );
  const showState = redrawing(state, (problem) =>
    problem ? errorNotice(problem) : simulated && simulatedNotice(),
  );
  const showTotals = redrawing(totals, totalList);
  const showCoverage = redrawing(coverage, ({ groups, target }) =>
    groups.map((group) => groupCoverage(group, target)),
  );
  const showAgreement = redrawing(agreement, (cells) => agreementTable(cells, study, choices));

  const load = oneAtATime(async () => {
    try {
      const board = await send("GET", "/dashboard", { query: { simulated } });
      if (board.simulated !== simulated) return;
      showState(simulated ? null : false);
      showTotals({ ...board.progress, answers: board.answers });
      showCoverage({ groups: board.coverage, target: board.target });
      showAgreement(board.agreement);
      people.show(board.participants);
    } catch (error) {
      showState({ message: error.message, mend: error.mend, status: error.status });
    }
  });
  const people = participantTable(context, load);

  async function follow() {
    await load();
    for (await pause(POLL_MS); state.isConnected; await pause(POLL_MS)) {
      if (!document.hidden) await load();
    }
  }

  const sources = [
    ["false", "People"],
    ["true", "Dry run"],
  ];
  const source = segmented("Whose answers", sources, (value) => {
    simulated = value === "true";
    load();
  });
  source.show(simulated);
  state.append(loading("Loading the figures…"));
  follow();

  const agreementText = "Kendall's W, from 0 (none) to 1 (all rank the images alike).";
  return [
    study.simulated > 0 && el("div", {}, source.node),
    state,
    totals,
    el(
      "div.side-by-side",
      {},
      card(
        "Coverage",
        "Each square is a set, with the number of people who finished it.",
        coverage,
      ),
      study.kind === "rating" && card("Agreement", agreementText, agreement),
    ),
    card("Participants", "A flag is a reason to look. It excludes nobody by itself.", people.node),
    dryRunCard(context),
  ];
}

function simulatedNotice() {
  const text = "A program made up these answers. They never count in search or with people's.";
  return notice("warning", "Simulated raters", el("p", {}, text));
}

function totalList(counts) {
  const total = ([key, label]) =>
    el("div.card", {}, el("dt", {}, label), el("dd.figure", {}, number(counts[key])));
  return Object.entries({ answers: "Answers", ...COUNTS }).map(total);
}

function groupCoverage({ name, sets, least, median, most, fraction }, target) {
  function square({ set, done, held }) {
    const title = `Set ${set + 1}: ${done} of ${target} finished, ${held} under way`;
    const node = el(
      held ? "li.held" : "li",
      { title },
      el("span", { "aria-hidden": "true" }, String(done)),
      el("span.visually-hidden", {}, title),
    );
    node.style.setProperty("--filled", Math.min(done / target, 1));
    return node;
  }
  return el(
    "section.coverage",
    { "aria-label": name },
    el("div.row.spread", {}, el("h3", {}, name), `${percent(fraction)} of the target`),
    el("progress", { value: fraction, "aria-label": `Coverage of ${name}` }),
    el("ul", { role: "list" }, sets.map(square)),
    el("p.muted", {}, `Raters an image: least ${least}, median ${median}, most ${most}.`),
  );
}

function agreementTable(cells, { attributes }, { groups }) {
  if (!cells.length) return el("p.muted", {}, "It shows once two people have rated the same set.");
  const keys = [...new Set(cells.map(({ group }) => group))];
  const reasons = [...new Set(cells.map(({ reason }) => reason).filter(Boolean))];
  function figure(attribute, group) {
    const cell = cells.find((each) => each.group === group && each.attribute === attribute);
    return cell?.kendall_w?.toFixed(2) ?? el("span.muted", { title: cell?.reason }, "undefined");
  }
  const line = ({ key, name }) => row(name, ...keys.map((group) => figure(key, group)));
  const headings = ["Attribute", ...keys.map((key) => groupTitle(groups, key))];
  return [
    table("Kendall's W", headings, el("tbody", {}, attributes.map(line))),
    reasons.map((reason) => el("p.muted", {}, `Undefined: ${reason}`)),
  ];
}
