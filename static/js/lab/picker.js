import { openDialog } from "../shared/dialogs.js";
import { el, fill } from "../shared/dom.js";
import { stem } from "../shared/format.js";
import { errorNotice, loading } from "../shared/states.js";
import { oneAtATime } from "../shared/timing.js";

/** Resolves to the id of one of the textures from `find(name)` that isn't `taken`, or to 0. */
export function pickTexture({ title, text, find, taken, searchable = false }) {
  const found = el("div", {}, loading("Loading textures…"));
  const search = el("input", { type: "search", "aria-label": "Name", placeholder: "Name" });
  const content = [el("h2", {}, title), el("p.muted", {}, text), searchable && search, found];
  const dialog = openDialog("picker", title, el("div.stack", {}, content));

  function item({ texture_id: id, name, value, thumbnail_url: src }) {
    const image = el("img", { loading: "lazy", src, alt: name, title: name });
    const choose = el("button", { type: "button", onclick: () => dialog.close(id) }, image);
    return el("li", {}, choose, el("span.muted", {}, value?.toFixed(1) ?? stem(name)));
  }

  const load = oneAtATime(async () => {
    try {
      const free = (await find(search.value)).filter(({ texture_id: id }) => !taken.includes(id));
      const none = el("p", {}, "No other texture is free. Import more, or use fewer stimuli.");
      fill(found, free.length ? el("ul.pictures", { role: "list" }, free.map(item)) : none);
    } catch (error) {
      fill(found, errorNotice(error));
    }
  });
  search.addEventListener("input", load);
  load();
  return new Promise((resolve) => {
    dialog.addEventListener("close", () => resolve(Number(dialog.returnValue)));
  });
}
