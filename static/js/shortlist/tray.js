import { byId, el, fill, setText } from "../shared/dom.js";
import { count } from "../shared/format.js";
import { openShortlist, watchShortlist } from "./current.js";

const PICTURES = 5;

/** Shows the shortlist in use, while it holds a texture, in the page's #tray. */
export function showTray(session) {
  const pictures = el("span.tray-pictures");
  const name = el("strong");
  const amount = el("span.muted.figure", { "aria-live": "polite" });
  const label = el("span.tray-label", {}, name, " ", amount);
  const download = el("a.button.primary.icon-download", {
    download: true,
    title: "Download the shortlist",
    "aria-label": "Download the shortlist",
  });
  const link = el("a", { href: "/shortlist", title: "Compare them" }, pictures, label);
  let shown = null;
  fill(byId("tray"), link, download);

  watchShortlist((shortlist) => {
    if (shortlist === shown) return;
    const { items } = (shown = shortlist);
    const picture = ({ thumbnail_url: src }) => el("img", { src, alt: "" });
    byId("tray").hidden = !items.length;
    fill(pictures, items.slice(-PICTURES).map(picture));
    setText(name, shortlist.name);
    setText(amount, count(items.length, "texture"));
    download.href = shortlist.download_url;
    download.hidden = !session.can_download;
  });
  // The page works without it, and the first attempt to keep a texture says what is wrong.
  openShortlist(session).catch(() => {});
}
