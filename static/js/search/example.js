import { textureLink } from "../shared/address.js";
import { get } from "../shared/api.js";
import { iconButton } from "../shared/controls.js";
import { byId, el, fill } from "../shared/dom.js";
import { stem } from "../shared/format.js";
import { descriptorChoice } from "./descriptors.js";
import { heldImage, isImage } from "./images.js";

export function forgetExample(query) {
  query.delete("example");
  query.delete("descriptor");
}

/** The texture or image that the search started from, and the choice of how to match it. */
export function exampleBar({ owner, change, onIndexed }) {
  const subject = el("span.subject");
  const method = descriptorChoice({
    owner,
    change,
    onIndexed() {
      heldImage(example)?.answers.clear();
      return onIndexed();
    },
  });
  const forget = iconButton("close", "Forget the example", () => change(forgetExample));
  let example = null;
  fill(byId("example"), subject, method.node, forget);

  async function showSubject(asked) {
    if (isImage(asked)) {
      const image = heldImage(asked);
      return fill(subject, image && picture(image.url), `Like ${image?.entry.path ?? "an image"}`);
    }
    const texture = await get(`/textures/${encodeURIComponent(asked)}`).catch(() => null);
    if (asked !== example) return;
    if (!texture) return fill(subject, "Like a missing texture");
    const link = el("a", { href: textureLink(texture.id) }, `Like ${stem(texture.name)}`);
    fill(subject, picture(texture.thumbnail_url), link);
  }

  function show(query) {
    const before = example;
    example = query.get("example");
    byId("example").hidden = !example;
    method.show(example && query.get("descriptor"));
    if (!example || example === before) return;
    showSubject(example);
    method.load();
  }
  return { show, showAnswer: method.showAnswer };
}

/** The server reads formats that browsers cannot draw. */
function picture(src) {
  return el("img", { src, alt: "", onerror: ({ target }) => target.remove() });
}
