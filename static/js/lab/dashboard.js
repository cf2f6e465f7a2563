import { segmented } from "../shared/controls.js";
import { el } from "../shared/dom.js";
import { errorNotice, loading, notice } from "../shared/states.js";
import { oneAtATime, pause } from "../shared/timing.js";
import { dryRunCard } from "./dry-run.js";
import { agreementTable, groupCoverage, totalList } from "./figures.js";
import { participantTable } from "./participants.js";
import { card, redrawing } from "./parts.js";

const POLL_MS = 4000;

export function dashboardTab(context) {
  const { study, choices, send } = context;
  let simulated = study.simulated > 0 && !study.participants;
  const [state, totals, coverage, agreement] = ["div", "dl.totals", "div.stack", "div"].map((tag) =>
    el(tag),
  );
  const showState = redrawing(state, ({ problem, madeUp }) =>
    problem ? errorNotice(problem) : madeUp && simulatedNotice(),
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
      showState({ madeUp: simulated });
      showTotals({ ...board.progress, answers: board.answers });
      showCoverage({ groups: board.coverage, target: board.target });
      showAgreement(board.agreement);
      people.show(board.participants);
      figures.hidden = false;
    } catch (error) {
      showState({ problem: { ...error, message: error.message } });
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

  const agreementText = "Kendall's W, from 0 (none) to 1 (all rank the images alike).";
  const coverageText =
    "Each square is a set, with the number of people who finished it. A dashed one is under way.";
  const figures = el(
    "div.stack",
    { hidden: true },
    totals,
    el(
      "div.side-by-side",
      {},
      card("Coverage", coverageText, coverage),
      study.kind === "rating" && card("Agreement", agreementText, agreement),
    ),
    card("Participants", "A flag is a reason to look. It excludes nobody by itself.", people.node),
  );
  follow();
  return [study.simulated > 0 && el("div", {}, source.node), state, figures, dryRunCard(context)];
}

function simulatedNotice() {
  const text =
    "A program made up these answers. They have groups of their own, and never count with people's.";
  return notice("warning", "Simulated raters", el("p", {}, text));
}
