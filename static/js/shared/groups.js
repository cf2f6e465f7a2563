import { segmented } from "./controls.js";
import { el, fill } from "./dom.js";

const DEFAULT_GROUP = "all";

export function groupOf(query) {
  return query.get("group") ?? DEFAULT_GROUP;
}

export function groupName(groups, key) {
  return groups.find((group) => group.key === key)?.name ?? key;
}

/** `change(query => …)` alters the page's query. A first correction adds a group to the list. */
export function groupSwitch(change) {
  const node = el("div.group-switch");
  let offered = null;
  let control = null;

  function choose(key) {
    change((query) => (key === DEFAULT_GROUP ? query.delete("group") : query.set("group", key)));
  }

  function show(query, groups) {
    if (groups !== offered) {
      offered = groups;
      const choices = groups.map(({ key, name }) => [key, name]);
      control = segmented("Observer group", choices, choose);
      fill(node, control.node);
    }
    control.show(groupOf(query));
  }
  return { node, show };
}
