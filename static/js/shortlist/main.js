import { followAddress } from "../shared/address.js";
import { list } from "../shared/api.js";
import { button } from "../shared/controls.js";
import { reporting } from "../shared/dialogs.js";
import { byId, el, fill, setText } from "../shared/dom.js";
import { count, stem } from "../shared/format.js";
import { startPage } from "../shared/shell.js";
import { askToSignIn } from "../shared/signin.js";
import { blank, notice } from "../shared/states.js";
import { textureViewer, tilingSwitch } from "../shared/viewer.js";
import { textureDetails } from "../texture/details.js";
import { cards } from "./cards.js";
import { openShortlist, reorder, setKept, watchShortlist } from "./current.js";
import { vectorsOf } from "./in-browser.js";
import { listControls } from "./naming.js";

startPage({
  needs: "can_search",
  load: (session) => Promise.all([list("/attributes"), list("/groups"), openShortlist(session)]),
  show: showShortlist,
});

function showShortlist([attributes, groups], session) {
  const grid = cards(byId("cards"), attributes, { onMove, onRemove });
  const controls = session.signed_in && listControls();
  const download = el("a.button.primary.icon-download", { download: true }, "Download all");
  const order = () => shown.items.map(({ id }) => id);
  let shown = null;

  async function show(shortlist) {
    if (shortlist === shown) return;
    if (shortlist.id !== shown?.id) fill(byId("undo"));
    const { name, items } = (shown = shortlist);
    setText(byId("title"), name);
    setText(byId("count"), count(items.length, "texture"));
    download.href = shortlist.download_url;
    download.hidden = !items.length || !session.can_download;
    byId("view").hidden = !items.length;
    byId("empty").hidden = items.length > 0;
    grid.show(items);
    if (controls) controls.show(shortlist);
    const vectors = await vectorsOf(items).catch(() => new Map());
    if (shortlist === shown) grid.showValues(vectors);
  }

  function onMove({ id }, step) {
    const ids = order();
    const [from, to] = [ids.indexOf(id), ids.indexOf(id) + step];
    if (to in ids) reporting(() => reorder(ids.with(from, ids[to]).with(to, id)))();
  }

  function onRemove(texture) {
    const before = order();
    const undo = button("Undo", reporting(putBack), ".small");
    async function putBack() {
      fill(byId("undo"));
      byId("content").focus({ preventScroll: true });
      await setKept(texture, true);
      await reorder(before.filter((id) => order().includes(id)));
    }
    reporting(async () => {
      await setKept(texture, false);
      fill(byId("undo"), el("span", {}, `Removed ${stem(texture.name)}.`), undo);
      undo.focus({ preventScroll: true });
    })();
  }

  fill(byId("actions"), controls && controls.nodes, download);
  fill(byId("visitor"), !session.signed_in && visitorNotice(session));
  fill(byId("empty"), nothingKept());
  byId("view").prepend(tilingSwitch(byId("cards")));
  watchShortlist(show);
  const own = { attributes, groups, query: new URLSearchParams(), owner: false };
  followAddress(textureViewer(session, (texture) => textureDetails(texture, own)));
}

function nothingKept() {
  return blank(
    "Nothing kept yet",
    "Press the bookmark on a texture, or K while you point at it. It then shows here, beside the others.",
    el("a.button.primary", { href: "/" }, "Search textures"),
  );
}

function visitorNotice({ can_download: downloads }) {
  const gains = downloads ? "" : "download the originals, ";
  return notice(
    "info",
    "This shortlist is kept in your browser alone.",
    el("p", {}, `Sign in with a full token to ${gains}save it in the library and make others.`),
    el("div.row", {}, button("Sign in", askToSignIn, ".small")),
  );
}
