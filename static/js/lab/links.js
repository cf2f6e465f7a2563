import { button, setOptions } from "../shared/controls.js";
import { el, fill } from "../shared/dom.js";
import { count } from "../shared/format.js";
import { onSubmit } from "../shared/forms.js";
import { errorNotice, notice } from "../shared/states.js";
import { card, field, groupTitle, outcome, row, table } from "./parts.js";

const IS_LOCAL = /^(localhost|127\.[\d.]+|\[::1\])$/.test(location.hostname);

export function linksTab(context) {
  const { study } = context;
  const localText =
    "For other computers, start the server with --host 0.0.0.0 and open this page by the address that they will use.";
  const asked = study.design.groups.length > 1 ? ", and a question decides their group" : "";
  const openText = `Everybody uses the same link${asked}.`;
  const prolificText = `Paste it as the study's URL, and set the completion code ${study.design.completion_code} there.`;
  return [
    study.status !== "open" &&
      notice("warning", "These links admit nobody until the study is open."),
    IS_LOCAL && notice("info", "These links work on this computer only.", el("p", {}, localText)),
    study.open_link &&
      card(
        "Open link",
        openText,
        !study.design.prolific && copyable("Link for everybody", study.open_link),
        copyable("Link for Prolific", study.prolific_link, prolificText),
      ),
    personalLinks(context),
    study.participants > 0 && prolificLookup(context),
  ];
}

function copyable(label, path, hint) {
  const value = location.origin + path;
  const input = el("input", { value, readonly: true, onfocus: () => input.select() });
  // Over plain HTTP there is no clipboard to write to, but the link can be selected.
  const copy = button("Copy", async () => {
    await navigator.clipboard.writeText(value);
    copy.textContent = "Copied";
  });
  return el("div.copyable", {}, field(label, input, hint), navigator.clipboard && copy);
}

function personalLinks({ study, choices, send }) {
  const group = el("select", { name: "group" });
  const groups = study.design.groups.map((key) => [key, groupTitle(choices.groups, key)]);
  setOptions(group, groups.length > 1 ? [["", "Ask the participant"], ...groups] : groups);
  const amount = el("input", { name: "count", type: "number", min: 1, value: 10, required: true });
  const form = el(
    "form.stack",
    {},
    el("div.row.bottom", {}, field("How many", amount), field("Group", group), [
      el("button", {}, "Make links"),
    ]),
    outcome(),
  );
  const listing = el("div.stack");

  async function load() {
    const { items } = await send("GET", "/links");
    const links = items.map((item) => ({ ...item, link: location.origin + item.link }));
    const line = ({ rater, group: key, link }) =>
      row(rater, groupTitle(choices.groups, key), el("code", {}, link));
    fill(
      listing,
      links.length > 0 && [
        el("div.row", {}, download(study.name, links)),
        table("Links", ["Participant", "Group", "Link"], el("tbody", {}, links.map(line))),
      ],
    );
  }

  onSubmit(form, async (fields) => {
    const json = { count: Number(fields.count), group: fields.group ?? null };
    await send("POST", "/links", { json });
    await load();
    return notice("success", `Made ${count(json.count, "link")}.`);
  });
  load().catch((error) => fill(listing, errorNotice(error)));
  const text = "One link for each person. It brings them back to their place on any computer.";
  return card("Personal links", text, form, listing);
}

function download(name, links) {
  // A spreadsheet would take a cell that starts like a formula for one.
  const cell = (text) => `"${(text ?? "").replace(/^[=+\-@]/, "'$&").replaceAll('"', '""')}"`;
  const lines = links.map(({ rater, group, link }) => [rater, group, link].map(cell).join(","));
  const csv = new Blob([`\ufeffrater,group,link\r\n${lines.join("\r\n")}\r\n`]);
  const attributes = { href: URL.createObjectURL(csv), download: `${name} links.csv` };
  return el("a.button.small.icon-download", attributes, "Download CSV");
}

function prolificLookup({ send }) {
  const form = el(
    "form.stack",
    {},
    field("Prolific ids", el("textarea", { name: "ids", required: true })),
    el("div.row", {}, el("button", {}, "Look up")),
    outcome(),
  );
  onSubmit(form, async ({ ids = "" }) => {
    const json = { prolific_pids: ids.split(/[\s,;]+/).filter(Boolean) };
    const { items } = await send("POST", "/lookup", { json });
    const line = ({ prolific_pid: id, rater, state, excluded }) =>
      row(id, rater ?? "Has not started", excluded ? `${state}, excluded` : state);
    return table(
      "Found",
      ["Prolific id", "Participant", "State"],
      el("tbody", {}, items.map(line)),
    );
  });
  const text =
    "Prolific ids are not stored. Paste some to see who has finished, or whose data to withdraw.";
  return card("Find people from Prolific", text, form);
}
