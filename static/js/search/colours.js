import { button } from "../shared/controls.js";
import { el, fill } from "../shared/dom.js";

/** A button that shows the chosen colours, and opens the swatches. */
export function colourFilter(container, colours, change) {
  const boxes = colours.map(({ name }) =>
    el("input", { type: "checkbox", value: name, onchange: () => choose(checked()) }),
  );
  const swatches = el(
    "div.swatches",
    { id: "swatches", popover: true, role: "group", "aria-label": "Dominant colours" },
    colours.map((colour, index) => el("label", {}, boxes[index], dot(colour), colour.name)),
    button("Any colour", () => choose([]), ".quiet.small"),
  );
  const opener = el("button", { type: "button", popovertarget: "swatches", onclick: place });
  fill(container, opener, swatches);

  function checked() {
    return boxes.filter((box) => box.checked).map((box) => box.value);
  }

  function choose(names) {
    change((query) => {
      query.delete("colour");
      for (const name of names) query.append("colour", name);
    });
  }

  function place() {
    const { left, bottom } = opener.getBoundingClientRect();
    swatches.style.setProperty("--left", `${left}px`);
    swatches.style.setProperty("--top", `${bottom}px`);
  }

  function show(query) {
    for (const box of boxes) box.checked = query.has("colour", box.value);
    const chosen = colours.filter(({ name }) => query.has("colour", name));
    fill(opener, "Colour", chosen.map(dot));
    opener.ariaLabel = `Colour: ${checked().join(", ") || "any"}`;
  }
  return { show };
}

function dot({ hex }) {
  const node = el("i.colour");
  node.style.setProperty("--colour", hex);
  return node;
}
