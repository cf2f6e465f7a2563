import { list, request } from "../shared/api.js";
import { button, setOptions } from "../shared/controls.js";
import { reporting } from "../shared/dialogs.js";
import { byId, el, fill } from "../shared/dom.js";
import { count } from "../shared/format.js";
import { followJob } from "../shared/jobs.js";
import { notice } from "../shared/states.js";

/** The choice between the sliders and a descriptor, with an offer to index one that isn't ready. */
export function descriptorChoice({ owner, change, onIndexed }) {
  const offer = el("div");
  const progress = el("div");
  const node = el("select", {
    "aria-label": "Match by",
    onchange: () =>
      change((query) =>
        node.value ? query.set("descriptor", node.value) : query.delete("descriptor"),
      ),
  });
  let descriptors = [];
  let chosenName = null;
  let lack = null;
  let indexing = false;
  let offered = null;
  fill(byId("indexing"), offer, progress);

  const load = reporting(async () => {
    descriptors = await list("/descriptors");
    draw();
  });

  const index = reporting(async () => {
    const job = await request("POST", `/descriptors/${encodeURIComponent(chosenName)}/index`);
    indexing = true;
    draw();
    await followJob(progress, job, () => null);
    await onIndexed();
    indexing = false;
    draw();
  });

  function draw() {
    const chosen = descriptors.find(({ name }) => name === chosenName);
    const choices = descriptors.map(({ name }) => [name, `by likeness: ${name}`]);
    setOptions(node, [["", "by the sliders"], ...choices], chosenName);
    node.title = chosen?.description ?? "";
    const title = chosen && !indexing ? lack : null;
    if (title === offered) return;
    offered = title;
    const action = owner
      ? el("div.row", {}, button("Index the library", index))
      : el("p", {}, "Sign in to index it.");
    fill(offer, title && notice("info", title, el("p", {}, chosen.description), action));
  }

  function show(name) {
    if (name !== chosenName) lack = null;
    chosenName = name;
    draw();
  }

  function showAnswer({ unindexed, refusal = null }) {
    lack = unindexed ? `${count(unindexed, "texture is", "textures are")} not indexed.` : refusal;
    draw();
  }
  return { node, load, show, showAnswer };
}
