import { get, request } from "../shared/api.js";
import { el } from "../shared/dom.js";
import { onSubmit } from "../shared/forms.js";
import { slider } from "../shared/slider.js";
import { notice } from "../shared/states.js";

// The server's key for its default person, who is whoever corrects in the browser.
const OWN_GROUP = "corrections-by-me";

export function ownGroup(groups) {
  return groups.find(({ key }) => key === OWN_GROUP);
}

export async function ownCorrections(texture, groups) {
  const group = ownGroup(groups)?.key;
  if (!group) return {};
  const { items } = await get("/vectors", { group, source: "rated", id: texture.id });
  return items[0]?.values ?? {};
}

/** Only the sliders that the user touches are sent, so an estimate never turns into a rating. */
export function correctionForm(texture, { attributes, values, own, onSaved }) {
  const changes = {};

  function row(attribute) {
    const { key } = attribute;
    const control = slider(attribute, {
      resting: values[key],
      offText: key in values && !(key in own) ? `now ${values[key].toFixed(1)}` : "not set",
      offAction: "Withdraw",
      onChange(text) {
        const value = text === null ? null : Number(text);
        if (value === (own[key] ?? null)) delete changes[key];
        else changes[key] = value;
        control.show(value);
      },
    });
    control.show(own[key] ?? null);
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
    outcome,
    el("div", {}, attributes.map(row)),
  );
  onSubmit(form, async () => {
    outcome.scrollIntoView({ block: "center" });
    if (!Object.keys(changes).length) return notice("info", "Nothing has changed yet.");
    const json = { values: changes };
    await onSaved(await request("PUT", `/textures/${texture.id}/corrections`, { json }));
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
