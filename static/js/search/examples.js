import { button } from "../shared/controls.js";
import { el, fill } from "../shared/dom.js";

// Coarseness runs from coarse to smooth, and roughness from rough to meticulous.
const EXAMPLES = [
  ["Bold stripes", { contrast: 8, directionality: 9, regularity: 8 }],
  ["Fine and even", { coarseness: 8, homogeneity: 8, directionality: 2 }],
  ["Rough and random", { roughness: 2, randomness: 8, contrast: 7 }],
  ["Neat repeats", { repetitiveness: 9, regularity: 9, directionality: 3 }],
  ["Grainy", { granularity: 9, feature_density: 8 }],
  ["Soft and quiet", { contrast: 2, structural_complexity: 2, roughness: 8 }],
];

export function exampleSearches(container, searchFor) {
  const chips = EXAMPLES.map(([name, values]) => button(name, () => searchFor(values), ".chip"));
  fill(container, el("span.muted", {}, "Try"), chips);
}
