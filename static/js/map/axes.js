import { byId, setText } from "../shared/dom.js";
import { percent } from "../shared/format.js";

const WORDS = 3;
const ENDS = [
  ["left", "right"],
  ["bottom", "top"],
];

/** Names each end of an axis by the poles of the attributes that weigh the most in it. */
export function showAxes(axes, attributes) {
  ENDS.forEach(([falling, rising], index) => {
    const loadings = axes[index]?.loadings ?? {};
    const strongest = attributes
      .filter(({ key }) => loadings[key])
      .sort((first, second) => Math.abs(loadings[second.key]) - Math.abs(loadings[first.key]))
      .slice(0, WORDS);
    const poles = (sign) =>
      strongest.map(({ key, low, high }) => (loadings[key] * sign > 0 ? high : low)).join(" · ");
    const figures = strongest.map(({ key, name }) => `${name} ${loadings[key].toFixed(2)}`);
    for (const [end, sign] of [
      [falling, -1],
      [rising, 1],
    ]) {
      setText(byId(end), poles(sign));
      byId(end).title = `Loadings: ${figures.join(", ")}`;
    }
  });
}

export function explained([across, up]) {
  return `axes hold ${percent(across.explained)} and ${percent(up.explained)} of the variation`;
}
