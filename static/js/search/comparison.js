import { setOptions } from "../shared/controls.js";
import { byId, setText } from "../shared/dom.js";
import { groupName, groupOf } from "../shared/groups.js";

/** The second group, when the query sets two side by side. */
export function comparedGroup(query) {
  const other = query.get("compare");
  return other && other !== groupOf(query) && !query.has("descriptor") ? other : null;
}

/** `newFeed(container)` makes the results that answer the same search for the second group. */
export function comparison(newFeed, change) {
  let results = null;
  const choice = byId("compare");
  choice.addEventListener("change", () =>
    change((query) =>
      choice.value ? query.set("compare", choice.value) : query.delete("compare"),
    ),
  );

  function show(query, groups) {
    const other = comparedGroup(query);
    const choices = groups
      .filter(({ key }) => key !== groupOf(query))
      .map(({ key, name }) => [key, `Beside ${name}`]);
    setOptions(choice, [["", other ? "One group" : "Compare"], ...choices], other);
    byId("side-title").hidden = byId("other-side").hidden = !other;
    if (!other) return;
    setText(byId("side-title"), groupName(groups, groupOf(query)));
    setText(byId("other-title"), groupName(groups, other));
    const theirs = new URLSearchParams(query);
    theirs.set("group", other);
    results ??= newFeed(byId("other-tiles"));
    results.follow(theirs);
  }
  return { show };
}
