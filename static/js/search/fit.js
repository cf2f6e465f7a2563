import { button } from "../shared/controls.js";
import { el, fill } from "../shared/dom.js";
import { release } from "./sliders.js";

/** Says when nothing is close, and offers to release the slider that is most to blame. */
export function fitNote(container, attributes, change) {
  let shown = null;
  return (fit) => {
    const far = fit?.close === false ? fit : null;
    if (JSON.stringify(far) === JSON.stringify(shown)) return;
    shown = far;
    const costliest = attributes.find(({ key }) => key === far?.costliest);
    const releaseIt = () => change((query) => release(query, costliest.key));
    fill(
      container,
      far &&
        el(
          "span",
          {},
          el("strong", {}, "Nothing here is close."),
          costliest && ` ${costliest.name} costs the most.`,
        ),
      costliest && button(`Release ${costliest.name}`, releaseIt, ".chip"),
    );
  };
}
