import { followAddress, readQuery, writeQuery } from "../shared/address.js";
import { request } from "../shared/api.js";
import { button, segmented } from "../shared/controls.js";
import { reporting } from "../shared/dialogs.js";
import { el, fill } from "../shared/dom.js";
import { count } from "../shared/format.js";
import { notice } from "../shared/states.js";
import { dashboardTab } from "./dashboard.js";
import { designTab } from "./design-tab.js";
import { linksTab } from "./links.js";
import { backLink, statusBadge } from "./parts.js";
import { stimuliTab } from "./stimuli.js";

const TABS = {
  dashboard: ["Dashboard", dashboardTab],
  stimuli: ["Stimuli", stimuliTab],
  links: ["Links", linksTab],
  design: ["Design", designTab],
};
const NEXT_STEP = {
  draft: [
    "Approve the examples and open",
    "/open",
    "The study is open. Hand out its links.",
    "links",
  ],
  open: ["Close", "/close", "The study is closed. Whoever has started can still finish."],
  closed: ["Reopen", "/open", "The study is open again."],
};

/**
 * Each tab is drawn from {study, choices} and gets two ways to call the study's routes:
 * send(method, path, options)          a plain request
 * change(method, path, json, message)  a request after which the study is loaded and drawn again
 */
export function studyView(study, choices) {
  const head = el("header.row.spread");
  const news = el("div", { role: "status", tabindex: -1 });
  const body = el("div.stack");
  const titles = Object.entries(TABS).map(([key, [title]]) => [key, title]);
  const tabs = segmented("Part of the study", titles, openTab);
  const send = (method, path, options) => request(method, `/studies/${study.id}${path}`, options);
  const firstTab = study.status === "draft" && !study.simulated ? "stimuli" : "dashboard";
  // It is kept while other tabs show, since it may hold a translation that isn't saved yet.
  let designNodes = null;

  function currentTab() {
    const asked = readQuery().get("tab");
    return Object.hasOwn(TABS, asked) ? asked : firstTab;
  }

  function adopt(latest) {
    if (latest.frozen !== study.frozen) designNodes = null;
    study = latest;
  }

  async function change(method, path, json, message) {
    const wasDraft = study.status === "draft";
    await send(method, path, { json });
    adopt(await send("GET", ""));
    if (method === "PATCH" && currentTab() === "design") designNodes = null;
    draw();
    const again = !wasDraft && study.status === "draft";
    const warning = again && el("p", {}, "The examples changed: approve them to open it again.");
    fill(news, notice(again ? "warning" : "success", message, warning));
    news.focus({ preventScroll: true });
  }

  async function openTab(key) {
    const query = readQuery();
    query.set("tab", key);
    writeQuery(query);
    fill(news);
    // People may have started since. If the server is away, the tab says so itself.
    adopt(await send("GET", "").catch(() => study));
    draw();
  }

  function draw() {
    const key = currentTab();
    const build = () => TABS[key][1]({ study, choices, send, change });
    fill(head, heading(study), el("div.row", {}, outwardLinks(study), nextStep()));
    tabs.show(key);
    fill(body, key === "design" ? (designNodes ??= build()) : build());
  }

  function nextStep() {
    if (study.status === "draft" && currentTab() !== "stimuli") {
      return button("Review the examples", () => openTab("stimuli"), ".primary");
    }
    const [label, path, message, tab] = NEXT_STEP[study.status];
    const take = reporting(() => {
      if (tab) writeQuery(new URLSearchParams({ study: study.id, tab }));
      return change("POST", path, undefined, message);
    });
    return button(label, take, study.status === "open" ? "" : ".primary");
  }

  document.title = `${study.name} · Texsense`;
  followAddress(draw);
  return el("div.stack", {}, head, el("div.tabs", {}, tabs.node), news, body);
}

function heading(study) {
  const facts = [
    `${count(study.stimuli, "stimulus", "stimuli")} in ${count(study.sets, "set")}`,
    `${count(study.trials_per_participant, "trial")} a participant`,
    `${count(study.participants_needed, "participant")} needed in each group`,
  ];
  return el(
    "div",
    {},
    backLink(),
    el("div.row", {}, el("h1", {}, study.name), statusBadge(study)),
    el("p.muted", {}, facts.join(" · ")),
  );
}

function outwardLinks({ name, kind, preview_link: preview }) {
  const results =
    kind === "rating"
      ? [`/agreement?${new URLSearchParams({ study: name })}`, "Statistics and export"]
      : ["/evaluate", "Results"];
  return [
    el("a.button", { href: preview, target: "_blank" }, "Preview"),
    el("a.button", { href: results[0] }, results[1]),
  ];
}
