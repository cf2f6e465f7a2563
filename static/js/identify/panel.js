import { get, list } from "../shared/api.js";
import { setOptions } from "../shared/controls.js";
import { byId, fill } from "../shared/dom.js";
import { oneAtATime } from "../shared/timing.js";
import { modelCard } from "./card.js";
import { modelPath, versionText } from "./versions.js";

/**
 * The menus of models and versions, and the chosen one's card.
 *
 * actions(model, versions)  the buttons under the card
 * onModels(models)          called with each new answer of GET /models
 * onChosen(model)           called when another version, or none, is on show
 */
export function modelPanel({ actions, onModels, onChosen }) {
  const [names, numbers] = [byId("model-choice"), byId("version-choice")];
  // With no version, the page follows the served one.
  let wanted = {};
  let shown = {};

  function changed(part, value) {
    const before = shown[part];
    shown = { ...shown, [part]: JSON.stringify(value) };
    return before !== shown[part];
  }

  const refresh = oneAtATime(async () => {
    const asked = wanted;
    let models, versions;
    try {
      models = await get("/models");
      const served = models.items.find(({ name }) => name === asked.name) ?? models.items[0];
      versions = served ? await list(`${modelPath(served.name)}/versions`) : [];
    } catch {
      return; // the next check tries again
    }
    if (asked === wanted) show(models, versions);
  });

  function show(models, versions) {
    const isWanted = ({ name, version }) => name === wanted.name && version === wanted.version;
    const model = versions.find(isWanted) ?? versions.find(({ served }) => served) ?? null;
    if (model && !isWanted(model)) wanted = { name: model.name };
    byId("model").hidden = !model;
    setOptions(
      names,
      models.items.map(({ name }) => [name, name]),
      model?.name,
    );
    setOptions(
      numbers,
      versions.toReversed().map((each) => [String(each.version), versionText(each)]),
      String(model?.version),
    );
    if (changed("models", models)) onModels(models);
    if (changed("actions", [model, versions.length])) {
      const hadFocus = byId("model-actions").contains(document.activeElement);
      fill(byId("model-actions"), model && actions(model, versions));
      if (hadFocus) numbers.focus();
    }
    if (changed("card", model && [model.name, model.version, model.created_at])) {
      fill(byId("model-card"), model && modelCard(model));
      onChosen(model);
    }
  }

  function choose({ name, version }) {
    wanted = { name, version };
    return refresh();
  }

  names.addEventListener("change", () => choose({ name: names.value }));
  numbers.addEventListener("change", () =>
    choose({ name: names.value, version: Number(numbers.value) }),
  );
  return { refresh, choose };
}
