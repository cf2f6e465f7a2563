import { button } from "../shared/controls.js";
import { el, fill, setText } from "../shared/dom.js";
import { choiceRow } from "./choices.js";
import { awaitRoom } from "./display.js";
import { picture } from "./pictures.js";
import { show } from "./stage.js";
import { say } from "./texts.js";

const nextFrame = () => new Promise(requestAnimationFrame);

/**
 * Shows trials one after another on a screen that stays put, so that only the image changes.
 * `side()` is the stimulus's size. If `exact` it never shrinks, and the window has to grow.
 * The result takes {image, attribute, prompt, place, done, seen, onAnswer, onUndo, onExamples}.
 */
export function trialScreen(side, exact) {
  let form = null;
  let trial = null;
  let onset = null;
  let interrupted = false;

  function choose(value, input, time) {
    // A press from before the image was on the screen is no answer to it.
    if (onset === null || time < onset || form.shown.aborted) return;
    const response = {
      value,
      input,
      interrupted,
      response_ms: Math.round(time - onset),
      shown_px: Math.round(form.frame.firstChild.getBoundingClientRect().width),
    };
    onset = null;
    form.choices.echo(value);
    trial.onAnswer(response);
  }

  function onKey(event) {
    if (event.repeat || event.ctrlKey || event.altKey || event.metaKey) return;
    const value = form.choices.valueOf(event);
    if (value !== null) choose(value, "key", event.timeStamp);
    else if (event.key === "Backspace") trial.onUndo?.();
  }

  function open(attribute) {
    const parts = {
      attribute,
      question: el("h1", { id: "question", tabindex: -1 }),
      frame: el("div.frame"),
      choices: choiceRow(attribute, choose),
      place: el("span"),
      bar: el("progress", { "aria-label": say("progress") }),
      undo: button(say("undo"), () => trial.onUndo?.(), ".quiet"),
      examples: button(say("show_examples"), () => trial.onExamples(), ".quiet"),
    };
    const { question, frame, choices, place, bar, undo, examples } = parts;
    const shown = show(
      el(
        exact ? "section.trial.exact" : "section.trial",
        {},
        el("header", {}, question, attribute && el("p", {}, attribute.definition)),
        frame,
        choices.node,
        el("footer", {}, undo, el("div", {}, place, bar), examples),
      ),
    );
    const interrupt = () => (interrupted = true);
    addEventListener("keydown", onKey, { signal: shown });
    addEventListener("blur", interrupt, { signal: shown });
    addEventListener("resize", fitImage, { signal: shown });
    document.addEventListener("visibilitychange", interrupt, { signal: shown });
    return { ...parts, shown };
  }

  function fitImage() {
    const { frame } = form;
    frame.parentNode.style.setProperty("--side", `${side()}px`);
    const room = frame.getBoundingClientRect();
    const lacking = [side() - room.width, side() - room.height].map(Math.floor);
    if (!exact || lacking.every((pixels) => pixels <= 0)) return;
    const waiting = trial;
    awaitRoom(innerWidth + lacking[0], innerHeight + lacking[1]).then(() =>
      present({ ...waiting, seen: true }),
    );
  }

  async function present(next) {
    [trial, onset] = [next, null];
    if (!form || form.shown.aborted || form.attribute !== next.attribute) {
      form = open(next.attribute);
    }
    const { shown, frame } = form;
    const isCurrent = () => trial === next && !shown.aborted;
    setText(form.question, next.prompt ?? say("trial_question", next.attribute));
    setText(form.place, next.place);
    form.choices.node.ariaBusy = "true";
    form.bar.value = next.done;
    form.undo.disabled = !next.onUndo;
    form.examples.hidden = !next.onExamples;
    fill(frame, el("p.loading", {}, say("loading_image")));
    fitImage();

    const image = await picture(next.image);
    if (!isCurrent()) return;
    image.alt = [next.prompt, next.place].filter(Boolean).join(" ");
    fill(frame, image);
    image.focus({ preventScroll: true });
    interrupted = next.seen || !document.hasFocus();
    // The first frame paints the image, and it is on the screen as the second one starts.
    await nextFrame();
    const painted = await nextFrame();
    if (!isCurrent()) return;
    onset = painted;
    form.choices.node.ariaBusy = null;
  }

  return present;
}
