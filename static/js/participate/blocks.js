import { button } from "../shared/controls.js";
import { byId } from "../shared/dom.js";
import { showEnding, showSaving } from "./ending.js";
import { showBlockStart } from "./instructions.js";
import { prepare } from "./pictures.js";
import { prose, read } from "./stage.js";
import { say } from "./texts.js";

const DECODED_AHEAD = 3;

/** A judging trial has a prompt where a rating trial has an attribute's scale. */
function scaleOf({ attributes }, trial) {
  return trial.prompt ? null : attributes.find(({ key }) => key === trial.attribute);
}

function prepareAround(trials, index) {
  const near = trials.slice(Math.max(index - 1, 0), index + DECODED_AHEAD + 1);
  prepare(near.map(({ image }) => image));
}

/** Practice answers go nowhere. */
export async function practise(session, present) {
  const { practice } = session;
  if (!practice.length) return;
  prepareAround(practice, 0);
  await read(say("practice_title"), prose(say("practice", { trials: practice.length })));
  for (let index = 0; index < practice.length;) {
    prepareAround(practice, index);
    index += await new Promise((resolve) => {
      present({
        ...practice[index],
        attribute: scaleOf(session, practice[index]),
        place: say("practice_place", { number: index + 1, total: practice.length }),
        done: index / practice.length,
        onAnswer: () => resolve(1),
        onUndo: index > 0 ? () => resolve(-1) : null,
      });
    });
  }
  await read(say("practice_done_title"), prose(say("practice_done")));
}

/** Runs the trials that count, from wherever the record stands. */
export function runBlocks(session, record, present) {
  const { trials } = session;
  const starts = [...trials.keys()].filter((at) => trials[at].block !== trials[at - 1]?.block);

  function blockAt(index) {
    const order = starts.findLastIndex((start) => start <= index);
    return { order, start: starts[order], end: starts[order + 1] ?? trials.length };
  }

  function goOn({ seen = false } = {}) {
    if (record.completion) return showEnding(session, record.completion);
    if (record.next >= trials.length) return showSaving();
    prepareAround(trials, record.next);
    if (!starts.includes(record.next)) return showTrial(seen);
    introduce({ seconds: record.next > 0 ? session.break_seconds : 0, seen: false });
  }

  function undo() {
    record.undo();
    prepareAround(trials, record.next);
    showTrial(true);
  }

  function introduce({ seconds, seen }) {
    const attribute = scaleOf(session, trials[record.next]);
    const place = { number: blockAt(record.next).order + 1, total: starts.length };
    showBlockStart({
      attribute,
      seconds,
      heading: say(attribute ? "block_title" : "judging_block_title", { ...attribute, ...place }),
      onStart: () => showTrial(seen),
      onUndo: record.last && undo,
    });
  }

  function showTrial(seen) {
    const trial = trials[record.next];
    const attribute = scaleOf(session, trial);
    const { start, end } = blockAt(record.next);
    present({
      ...trial,
      attribute,
      seen,
      place: say("trial_place", { number: record.next - start + 1, total: end - start }),
      done: record.next / trials.length,
      onUndo: record.last && undo,
      onExamples: attribute?.examples[0] && (() => introduce({ seconds: 0, seen: true })),
      onAnswer(response) {
        record.answer(response);
        goOn();
      },
    });
  }

  function skipBlock() {
    if (record.next >= trials.length) return;
    record.skipTo(Math.min(blockAt(record.next).end, trials.length - 1));
    goOn();
  }

  if (session.link === "preview") {
    byId("preview").append(button(say("skip_block"), skipBlock, ".small"));
  }
  record.onChange = goOn;
  // The image that was up when the page closed has had a longer look than its time will show.
  goOn({ seen: true });
}
