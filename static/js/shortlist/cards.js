import { textureLink } from "../shared/address.js";
import { iconButton } from "../shared/controls.js";
import { el, fill } from "../shared/dom.js";
import { poles, stem } from "../shared/format.js";
import { placed } from "../shared/scale.js";
import { arrange } from "../shared/tiles.js";
import { about, surface } from "../shared/viewer.js";

// With more than these, each is drawn no larger than its thumbnail.
const MOST_IN_FULL = 4;

/** Textures side by side, each over the same rows of values. */
export function cards(container, attributes, { onMove, onRemove }) {
  let known = new Map();

  function newCard(texture, inFull) {
    const name = stem(texture.name);
    const values = el("dl.values");
    const earlier = iconButton("chevron", `Move ${name} earlier`, () => onMove(texture, -1));
    const later = iconButton("chevron", `Move ${name} later`, () => onMove(texture, 1));
    const remove = iconButton("close", `Remove ${name}`, () => onRemove(texture));
    const node = el(
      "li.candidate",
      {},
      el(
        "a",
        { href: textureLink(texture.id), title: texture.name },
        surface(texture, inFull),
        el("h2", {}, name),
      ),
      el("p.muted", { title: about(texture) }, about(texture)),
      el("div.row", {}, earlier, later, remove),
      values,
    );
    return { node, values, earlier, later };
  }

  function valueRows({ values = {}, raters } = {}) {
    return attributes.map((attribute) => {
      const value = values[attribute.key];
      const isKnown = value !== undefined;
      const estimated = isKnown && !raters[attribute.key];
      const mark = isKnown && placed(el(estimated ? "i.mark.estimate" : "i.mark.rated"), value);
      return el(
        "div",
        { title: `${attribute.name}: ${poles(attribute)}` },
        el("dt", {}, attribute.name),
        el("dd.scale", { "aria-hidden": "true" }, mark),
        el(
          "dd.figure",
          {},
          estimated && el("span.visually-hidden", {}, "estimated "),
          isKnown ? value.toFixed(1) : "–",
        ),
      );
    });
  }

  function show(textures) {
    const inFull = textures.length <= MOST_IN_FULL;
    known = new Map(
      textures.map((texture, place) => {
        const key = `${texture.thumbnail_url} ${texture.name} ${inFull}`;
        const card = known.get(key) ?? newCard(texture, inFull);
        // Not `disabled`, which would drop the focus as a texture reaches the end.
        card.earlier.ariaDisabled = String(place === 0);
        card.later.ariaDisabled = String(place === textures.length - 1);
        return [key, Object.assign(card, { id: texture.id })];
      }),
    );
    arrange(container, [...known.values()].map(({ node }) => node));
  }

  function showValues(vectors) {
    for (const { id, values } of known.values()) fill(values, valueRows(vectors.get(id)));
  }
  return { show, showValues };
}
