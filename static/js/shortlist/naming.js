import { list, request } from "../shared/api.js";
import { button, setOptions } from "../shared/controls.js";
import { confirmed, openDialog, reporting } from "../shared/dialogs.js";
import { el } from "../shared/dom.js";
import { number } from "../shared/format.js";
import { onSubmit } from "../shared/forms.js";
import { reload } from "./current.js";
import { use } from "./in-library.js";

/** Switches between the library's shortlists, and makes, renames and deletes them. */
export function listControls() {
  let shown = null;
  const switchTo = reporting(() => {
    use({ id: choice.value });
    return reload();
  });
  const choice = el("select", { "aria-label": "Shortlist in use", onchange: switchTo });
  const create = () =>
    askName("New shortlist", "", async (json) => {
      use(await request("POST", "/shortlists", { json }));
    });
  const rename = button("Rename", () =>
    askName("Rename the shortlist", shown.name, (json) =>
      request("PATCH", `/shortlists/${shown.id}`, { json }),
    ),
  );
  const remove = button("Delete", reporting(() => deleteAfterAsking(shown)), ".danger");

  async function show(shortlist) {
    shown = shortlist;
    rename.hidden = remove.hidden = !shortlist.id;
    const all = await list("/shortlists").catch(() => []);
    if (shown !== shortlist) return;
    const wording = ({ id, name, textures }) => [String(id), `${name} (${number(textures)})`];
    choice.hidden = all.length < 2;
    setOptions(choice, all.map(wording), String(shortlist.id));
  }
  choice.hidden = true;
  return { nodes: [choice, button("New", create, ".icon-plus"), rename, remove], show };
}

function askName(title, value, save) {
  const input = el("input", { name: "name", value, maxlength: 200, required: true });
  const form = el(
    "form.stack",
    { autocomplete: "off" },
    el("h2", {}, title),
    el("label.field", {}, "Name", input),
    el("div.outcome"),
    el("div.row.end", {}, el("button.primary", {}, "Save")),
  );
  const dialog = openDialog("prompt", title, form);
  input.focus();
  input.select();
  onSubmit(form, async ({ name = "" }) => {
    await save({ name });
    await reload();
    dialog.close();
  });
}

async function deleteAfterAsking({ id, name }) {
  const title = `Delete the shortlist ${name}?`;
  const text = "Its textures stay in the library.";
  if (!(await confirmed({ title, text, action: "Delete" }))) return;
  await request("DELETE", `/shortlists/${id}`);
  await reload();
}
