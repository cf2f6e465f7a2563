import { get, request } from "../shared/api.js";
import { el } from "../shared/dom.js";
import { onSubmit } from "../shared/forms.js";
import { slider } from "../shared/slider.js";
import { notice } from "../shared/states.js";
import { ownGroup, rememberedPerson, rememberPerson } from "./person.js";

export async function ownCorrections(texture, groups) {
  const group = ownGroup(groups);
  if (!group) return {};
  const { items } = await get("/vectors", { group, source: "rated", id: texture.id });
  return items[0]?.values ?? {};
}

/** Only the sliders that the user touches are sent, so an estimate never turns into a rating. */
export function correctionForm(texture, { attributes, values, own, onSaved }) {
  const person = rememberedPerson();
  const name = el("input", { name: "person", value: person.name, autocomplete: "nickname" });
  const touched = {};
  // Under another name, the earlier values are someone else's.
  const standing = () => (name.value.trim() === person.name ? own : {});

  function row(attribute) {
    const { key } = attribute;
    const control = slider(attribute, {
      resting: values[key],
      offText: key in values && !(key in own) ? `now ${values[key].toFixed(1)}` : "not set",
      offAction: "Withdraw",
      onChange(text) {
        touched[key] = text === null ? null : Number(text);
        show();
      },
    });
    const show = () => control.show(key in touched ? touched[key] : (standing()[key] ?? null));
    name.addEventListener("input", show);
    show();
    return control.node;
  }

  const outcome = el("div.outcome");
  const form = el(
    "form.stack.corrections",
    {},
    el(
      "p.muted",
      {},
      "Move a slider to where you see this texture, or press its handle to agree. " +
        "Your values go into your own group and teach its estimates. They never count in the group All.",
    ),
    el("label.field", {}, "Your name, if others correct here too", name),
    outcome,
    el("div", {}, attributes.map(row)),
  );
  onSubmit(form, async () => {
    outcome.scrollIntoView({ block: "center" });
    const changes = Object.entries(touched).filter(([key, v]) => v !== (standing()[key] ?? null));
    if (!changes.length) return notice("info", "Nothing has changed yet.");
    const given = name.value.trim();
    const json = { person: given || undefined, values: Object.fromEntries(changes) };
    const saved = await request("PUT", `/textures/${texture.id}/corrections`, { json });
    rememberPerson(given, saved.group);
    await onSaved(saved);
  });
  return form;
}

export function savedNotice(name) {
  const saved = notice(
    "success",
    `Saved in your own group, “${name}”.`,
    el("p", {}, "Choose it in the group switch to search by your eye."),
  );
  saved.role = "status";
  return saved;
}
