import { button, setOptions } from "./controls.js";
import { el, fill } from "./dom.js";
import { groupSwitch } from "./groups.js";
import { labelWording, labelsIn } from "./labels.js";

/** `change(query => …)` alters the search and records it in the address. */
export function filterBar(container, change) {
  function replace(query, name, values) {
    query.delete(name);
    for (const value of values) query.append(name, value);
  }
  const set = (name, values) => change((query) => replace(query, name, values));

  const group = groupSwitch(change);
  const collection = el("select", {
    "aria-label": "Collection",
    onchange: () =>
      change((query) => {
        replace(query, "collection", JSON.parse(collection.value));
        query.delete("label");
      }),
  });
  const label = el("select", {
    "aria-label": "Label",
    onchange: () => set("label", JSON.parse(label.value)),
  });
  const rated = el("input", {
    type: "checkbox",
    onchange: () => set("source", rated.checked ? ["rated"] : []),
  });
  const study = button("", () => set("study", []), ".icon-close");
  fill(container, group.node, collection, label, el("label.check", {}, rated, "Rated only"), study);

  function show(query, { groups, collections }) {
    const chosen = query.getAll("collection");
    group.show(query, groups);
    offer(
      collection,
      "All collections",
      collections.map(({ name }) => name),
      chosen,
    );
    const [labels, wording] = [labelsIn(collections, chosen), labelWording(collections, chosen)];
    offer(label, "All labels", labels, query.getAll("label"), wording);
    rated.checked = query.get("source") === "rated";
    study.hidden = !query.has("study");
    study.textContent = `Study: ${query.get("study")}`;
  }
  return { show };
}

/** Each option is a list of names, since an address may name several at once. */
function offer(select, everything, names, chosen, wording = String) {
  const lists = [[], ...names.map((name) => [name]), chosen];
  const choices = new Map(
    lists.map((list) => [JSON.stringify(list), list.map(wording).join(", ") || everything]),
  );
  setOptions(select, [...choices], JSON.stringify(chosen));
}
