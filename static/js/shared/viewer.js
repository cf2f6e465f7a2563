import { keepButton, keepable } from "../shortlist/keeping.js";
import { readOpenTexture, readQuery, writeQuery } from "./address.js";
import { get } from "./api.js";
import { segmented } from "./controls.js";
import { openDialog } from "./dialogs.js";
import { el, fill } from "./dom.js";
import { fileName } from "./format.js";
import { errorNotice, loading, notice } from "./states.js";

const REPEATS = [
  [1, "Single"],
  [2, "2 × 2"],
  [4, "4 × 4"],
];

/**
 * The dialog for the texture that the address names. `details(texture, close)` resolves to the
 * page's own {body, actions}. Returns a function that brings the dialog in line with the address.
 */
export function textureViewer(session, details) {
  let open = null;

  function show(id) {
    const content = el("div.viewer-content", {}, loading("Loading the texture…"));
    const dialog = openDialog("viewer", "Texture", content);
    dialog.addEventListener("close", () => {
      if (open?.dialog !== dialog) return;
      open = null;
      if (readOpenTexture() === id) writeQuery(readQuery());
    });
    get(`/textures/${encodeURIComponent(id)}`)
      .then(async (texture) => {
        dialog.ariaLabel = texture.name;
        const own = await details(texture, () => dialog.close());
        fill(content, preview(texture), description(texture, own, session));
        keepable(dialog, texture);
      })
      .catch((error) => fill(content, errorNotice(error)));
    return { id, dialog };
  }

  return () => {
    const id = readOpenTexture();
    if (id === open?.id) return;
    open?.dialog.close();
    open = id ? show(id) : null;
  };
}

function preview(texture) {
  const node = el("div.preview", { role: "group", "aria-label": `Preview of ${texture.name}` });
  fill(node, surface(texture, texture.available), tilingSwitch(node));
  return node;
}

/** The thumbnail, which with `inFull` stands in until the large image has arrived. */
export function surface({ thumbnail_url: small, image_url: large }, inFull) {
  const node = el("div.surface");
  const paint = (url) => node.style.setProperty("--image", `url("${url}")`);
  paint(small);
  if (inFull) el("img", { src: large, onload: () => paint(large) });
  return node;
}

/** Repeats every surface within `container`. */
export function tilingSwitch(container) {
  const tiling = segmented("Tiling", REPEATS, (repeats) => {
    container.classList.toggle("tiled", repeats > 1);
    container.style.setProperty("--repeats", repeats);
  });
  tiling.show(1);
  return tiling.node;
}

export function about({ collection, label, width, height, format }) {
  const size = width && `${width} × ${height} ${format.toUpperCase()}`;
  return [collection, label, size].filter(Boolean).join(" · ");
}

function description(texture, { body, actions }, session) {
  const { files, available } = texture;
  const download = el(
    "a.button.icon-download",
    { href: texture.download_url, download: true, title: files.length > 1 && "A zip with its maps" },
    "Download",
  );
  return el(
    "div.description",
    {},
    el(
      "header",
      {},
      el("h2", { title: texture.name }, fileName(texture.name)),
      el("p.muted", {}, about(texture), files.length > 1 && ` · ${files.length} files`),
    ),
    el(
      "div.description-body.stack",
      { tabindex: 0, role: "region", "aria-label": "Values" }, // so that keys can scroll it
      !available &&
        notice(
          "warning",
          "The linked original is missing.",
          el("p", {}, "Reconnect its drive, or rescan the collection if the file has moved."),
        ),
      body,
    ),
    el(
      "footer.row",
      {},
      actions,
      keepButton(texture, "Keep"),
      available && session.can_download && download,
    ),
  );
}
