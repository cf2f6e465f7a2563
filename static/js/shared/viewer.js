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
export function textureViewer(details) {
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
        fill(content, preview(texture), description(texture, own));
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
  const surface = el("div.surface", { role: "img", "aria-label": `Preview of ${texture.name}` });
  // The thumbnail stands in until the large image has arrived.
  const paint = (url) => surface.style.setProperty("--image", `url("${url}")`);
  paint(texture.thumbnail_url);
  if (texture.available)
    el("img", { src: texture.image_url, onload: () => paint(texture.image_url) });
  const tiling = segmented("Tiling", REPEATS, (repeats) => {
    surface.classList.toggle("tiled", repeats > 1);
    surface.style.setProperty("--repeats", repeats);
  });
  tiling.show(1);
  return el("div.preview", {}, surface, tiling.node);
}

function description(texture, { body, actions }) {
  const { collection, label, width, height, format, files, available } = texture;
  const about = [collection, label, `${width} × ${height} ${format.toUpperCase()}`];
  const download = el(
    "a.button.icon-download",
    { href: texture.download_url, download: true },
    files.length > 1 ? "Download with maps" : "Download",
  );
  return el(
    "div.description",
    {},
    el(
      "header",
      {},
      el("h2", { title: texture.name }, fileName(texture.name)),
      el("p.muted", {}, about.filter(Boolean).join(" · ")),
    ),
    el(
      "div.description-body.stack",
      {},
      !available &&
        notice(
          "warning",
          "The linked original is missing.",
          el("p", {}, "Reconnect its drive, or rescan the collection if the file has moved."),
        ),
      body,
    ),
    el("footer.row", {}, actions, available && download),
  );
}
