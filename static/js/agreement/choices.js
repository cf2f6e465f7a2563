// The study, group and snapshot, which live in the address.
import { readQuery, writeQuery } from "../shared/address.js";
import { setOptions } from "../shared/controls.js";
import { byId } from "../shared/dom.js";

export const CHOICES = ["study", "group", "snapshot"];

export function isSimulated(group) {
  return /(^|-)simulated$/.test(group);
}

export function groupsOf(studies, study) {
  const groups = studies.filter(({ name }) => !study || name === study).flatMap((s) => s.groups);
  return [...new Map(groups.map((group) => [group.key, group])).values()];
}

export function onChoice(show) {
  for (const name of CHOICES) {
    byId(name).addEventListener("change", ({ target: { value } }) => {
      const query = name === "study" ? new URLSearchParams() : readQuery();
      if (value) query.set(name, value);
      else query.delete(name);
      writeQuery(query);
      show();
    });
  }
}

export function showChoices({ study = "", group = "", snapshot = "" }, studies, snapshots) {
  const groups = groupsOf(studies, study);
  const pooled = (kind) => groups.some((each) => each.kind === kind);
  const named = (items) => items.map(({ name }) => [name, name]);
  // A study may be gone and its snapshots remain.
  const names = new Set([...studies.map(({ name }) => name), ...snapshots.map((s) => s.study)]);
  offer("study", study, [["", "All studies"], ...[...names].map((name) => [name, name])]);
  offer("group", group, [
    (pooled("observers") || !groups.length) && ["all", "All people"],
    pooled("simulated") && ["simulated", "All simulated raters"],
    ...groups.map(({ key, name }) => [key, name]),
  ]);
  const own = snapshots.filter((each) => each.study === study);
  offer("snapshot", snapshot, [["", "As they are now"], ...named(own)]);
  byId("snapshot").parentElement.hidden = !own.length;
}

/** What the address names is offered even if it is unknown, so that the error makes sense. */
function offer(name, chosen, choices) {
  const known = choices.filter(Boolean);
  if (chosen && !known.some(([value]) => value === chosen)) known.push([chosen, chosen]);
  setOptions(byId(name), known, chosen);
}
