import { button } from "../shared/controls.js";
import { reporting } from "../shared/dialogs.js";
import { byId, el, fill } from "../shared/dom.js";
import { whileBusy } from "../shared/forms.js";
import { errorNotice } from "../shared/states.js";
import { offerVocabulary } from "./vocabulary.js";

const quoted = new Intl.ListFormat("en", { type: "disjunction" });

/** `apply(text)` moves the sliders. */
export function wordsBox(attributes, apply) {
  const form = byId("words");
  const input = form.elements.words;

  function submit() {
    whileBusy(form, async () => {
      const words = input.value;
      try {
        await apply(words);
        // Shortcuts work only outside the box, but someone who has typed on stays in it.
        const done = document.activeElement === input && input.value === words;
        if (done) byId("content").focus({ preventScroll: true });
      } catch (error) {
        fill(byId("asked"), errorNotice(error));
      }
    });
  }

  function choose(word) {
    input.value = word;
    submit();
  }

  form.addEventListener("submit", (event) => {
    event.preventDefault();
    submit();
  });
  byId("vocabulary").addEventListener(
    "click",
    reporting(() => offerVocabulary(attributes, choose)),
  );
}

/** A word such as "stone" says nothing of looks, but may be one of the library's `labels`. */
export function showUnknownWords(words, labels, onLabel) {
  const labelsFor = (word) => labels.filter((label) => singular(label) === singular(word));
  const unknown = words.filter((word) => !labelsFor(word).length);
  const labelled = words.filter((word) => labelsFor(word).length);
  const quote = (word) => `“${word}”`;
  const list = quoted.format(unknown.map(quote));
  const offer = (label) =>
    button(
      `Show only the label ${label}`,
      ({ target }) => {
        target.remove();
        byId("content").focus({ preventScroll: true });
        onLabel(label);
      },
      ".chip",
    );
  const offers = [...new Set(words.flatMap(labelsFor))].map(offer);
  fill(
    byId("asked"),
    unknown.length > 0 &&
      el("p.unknown", {}, `Texsense didn't understand ${list}. See the vocabulary for its words.`),
    labelled.map((word) =>
      el("p.unknown", {}, `${quote(word)} says nothing of looks, so the search left it out.`),
    ),
    offers.length > 0 && el("div.row", {}, offers),
  );
}

function singular(word) {
  return word.toLowerCase().replace(/s$/, "");
}
