import { get } from "../shared/api.js";
import { reporting } from "../shared/dialogs.js";
import { el } from "../shared/dom.js";
import { stem } from "../shared/format.js";
import { card } from "./parts.js";
import { pickTexture } from "./picker.js";

const idsOf = (stimuli) => stimuli.map((stimulus) => stimulus.texture_id).filter(Boolean);

export function stimuliTab({ study, send, change }) {
  const editable = !study.frozen && study.kind === "rating";
  const hint = editable ? " Click one to swap it." : "";
  const replaced = (stimuli, old, id) =>
    idsOf(stimuli.map((each) => (each === old ? { texture_id: id } : each)));

  async function swapExample({ key, name, low, high }, old) {
    const examples = study.examples[key];
    const id = await pickTexture({
      title: `Another example for ${name}`,
      text: `From ${low} to ${high}, by ratings or estimates. None is a test stimulus.`,
      taken: idsOf(examples),
      find: async () => (await send("GET", "/candidates", { query: { attribute: key } })).items,
    });
    if (!id) return;
    const json = { examples: { [key]: replaced(examples, old, id) } };
    await change("PATCH", "", json, "The example is swapped.");
  }

  async function swapTest(old) {
    const { collection } = study.design;
    const id = await pickTexture({
      title: `Swap ${stem(old.name)}`,
      text: "The sets are dealt again afterwards.",
      searchable: true,
      taken: idsOf([...study.tests, ...Object.values(study.examples).flat()]),
      async find(name) {
        const query = { ...(name && { name }), ...(collection && { collection }), limit: 1000 };
        const { items } = await get("/textures", query);
        return items.map((texture) => ({ ...texture, texture_id: texture.id }));
      },
    });
    if (!id) return;
    const json = { texture_ids: replaced(study.tests, old, id) };
    await change("PATCH", "", json, "The stimulus is swapped.");
  }

  const exampleRow = (attribute) =>
    el(
      "section",
      { "aria-label": attribute.name },
      el("h3", {}, attribute.name),
      strip(
        study.examples[attribute.key] ?? [],
        editable && ((old) => swapExample(attribute, old)),
      ),
      el(
        "p.row.spread.muted",
        {},
        el("span", {}, `1 ${attribute.low}`),
        el("span", {}, `9 ${attribute.high}`),
      ),
    );
  const sets = [...Map.groupBy(study.tests, ({ set }) => set)].sort(([a], [b]) => a - b);
  const setRow = ([set, stimuli]) => [
    set !== null && el("h3", {}, `Set ${set + 1}`),
    strip(stimuli, editable && swapTest),
  ];

  return [
    study.kind === "rating" &&
      card(
        "Instruction examples",
        `They teach participants each scale, so check that they run from its low end to its high end.${hint}`,
        el("div.example-rows", {}, study.attributes.map(exampleRow)),
      ),
    study.practice.length > 0 &&
      card("Practice", "These are never test stimuli.", strip(study.practice)),
    card("Test stimuli", `As participants see them.${hint}`, sets.map(setRow)),
  ];
}

function strip(stimuli, onSwap) {
  function item(stimulus) {
    const { name, image_url: src } = stimulus;
    const image = el("img", { loading: "lazy", src, alt: name, title: name });
    if (!onSwap) return el("li", {}, image);
    const onclick = reporting(() => onSwap(stimulus));
    const swap = el("button", { type: "button", "aria-label": `Swap ${name}`, onclick }, image);
    return el("li", {}, swap);
  }
  return el("ul.pictures", { role: "list" }, stimuli.map(item));
}
