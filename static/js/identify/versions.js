import { postFiles, request } from "../shared/api.js";
import { button } from "../shared/controls.js";
import { confirmed, reporting } from "../shared/dialogs.js";
import { byId, el, fill } from "../shared/dom.js";
import { filePicker } from "../shared/dropzone.js";
import { count, percent } from "../shared/format.js";
import { skippedFiles } from "../shared/import-summary.js";
import { progressCard } from "../shared/jobs.js";
import { errorNotice, notice } from "../shared/states.js";

export function modelPath(name) {
  return `/models/${encodeURIComponent(name)}`;
}

export function versionText({ version, recipe, validation, served }) {
  const about = [recipe, validation && percent(validation.accuracy), served && "served"];
  return [`Version ${version}`, ...about.filter(Boolean)].join(" · ");
}

function serve({ name, version }) {
  return request("PUT", `${modelPath(name)}/served`, { json: { version } });
}

/** What the owner can do with one of a model's `versions`. */
export function versionActions(model, versions, onChange) {
  const { name, version, served } = model;
  const act = (action) =>
    reporting(async () => {
      if (await action()) await onChange();
    });
  // The served version can go only with all the others.
  async function remove() {
    const agreed = await confirmed({
      title: served ? `Delete the model ${name}?` : `Delete version ${version} of ${name}?`,
      text: `This removes ${count(served ? versions.length : 1, "version")} for good. Labels that it predicted stay.`,
      action: "Delete",
    });
    return agreed && request("DELETE", modelPath(name), { query: served ? {} : { version } });
  }
  const file = { href: `${modelPath(name)}/export?version=${version}`, download: true };
  return [
    !served &&
      button(
        "Serve this version",
        act(() => serve(model)),
        ".primary",
      ),
    el("a.button.icon-download", file, "Export"),
    button(served ? "Delete model" : "Delete version", act(remove), ".danger"),
  ];
}

/** Says that a version has been `made`, trained or imported, and offers to serve it. */
export function arrivalNotice(model, made, onSwitched) {
  const { name, version, served, skipped = [] } = model;
  if (served) return notice("success", `The model ${name} is ready.`, skippedFiles(skipped));
  const use = reporting(async () => {
    await serve(model);
    offer.replaceWith(notice("success", `Version ${version} of ${name} is served now.`));
    await onSwitched();
  });
  const offer = notice(
    "info",
    `Version ${version} of ${name} is ${made}, but an earlier one is still served.`,
    skippedFiles(skipped),
    el("div.row", {}, button(`Serve version ${version}`, use)),
  );
  return offer;
}

export function importControl(onImported, onChange) {
  const outcome = byId("import-outcome");
  async function send(entries) {
    if (!entries.length) return;
    const card = progressCard(`Importing ${entries[0].path}`);
    const onProgress = (done) =>
      card.show({ stage: done < 1 ? "Uploading" : "Checking", done, total: 1 }, percent);
    fill(outcome, card.node);
    try {
      const model = await postFiles("/models/import", entries, { onProgress });
      fill(outcome, arrivalNotice(model, "imported", onChange));
      await onImported(model);
    } catch (error) {
      fill(outcome, errorNotice(error));
    }
  }
  byId("import").hidden = false;
  fill(byId("import-picker"), filePicker("Choose a model file", {}, send));
}
