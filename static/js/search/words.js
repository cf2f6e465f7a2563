import { reporting } from "../shared/dialogs.js";
import { byId, el, fill } from "../shared/dom.js";
import { whileBusy } from "../shared/forms.js";
import { errorNotice } from "../shared/states.js";
import { offerVocabulary } from "./vocabulary.js";

const quoted = new Intl.ListFormat("en", { type: "disjunction" });

/** `apply(text)` moves the sliders, and resolves to the words that it didn't understand. */
export function wordsBox(attributes, apply) {
  const form = byId("words");
  const input = form.elements.words;

  function submit() {
    whileBusy(form, async () => {
      try {
        showUnknownWords(await apply(input.value));
        // The next words go on from the sliders, so typing should replace these.
        input.select();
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

export function showUnknownWords(words) {
  const list = quoted.format(words.map((word) => `“${word}”`));
  fill(
    byId("asked"),
    words.length > 0 &&
      el("p.unknown", {}, `Texsense didn't understand ${list}. See the vocabulary for its words.`),
  );
}
