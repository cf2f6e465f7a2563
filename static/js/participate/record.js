import { oneAtATime } from "../shared/timing.js";
import { call } from "./calls.js";
import { randomId, recall, remember } from "./memory.js";
import { halted, setStatus } from "./stage.js";
import { say } from "./texts.js";

// A request that outlives its tab may hold 64 kB.
const BATCH = 200;

/**
 * Where the participant stands. Each action is written to an outbox in the browser before the
 * next trial shows, and leaves it only when the server has replied. The server knows actions by
 * their ids, so sending one twice does no harm.
 *
 * This resolves once what an earlier tab left behind is stored. From then on, `record.onChange`
 * is called when the server puts the participant somewhere else, or has stored everything.
 */
export async function openRecord(session) {
  const name = `outbox.${session.key}`;
  const record = { ...session.progress, answer, undo, skipTo };
  let outbox = recall(name) ?? [];
  let stalled = false;

  function keep(actions) {
    outbox = actions;
    remember(name, actions.length ? actions : null);
  }

  function setStalled(value) {
    stalled = value && !halted.aborted;
    setStatus(stalled ? say("offline") : "");
  }

  const send = oneAtATime(async () => {
    while (outbox.length && !halted.aborted) {
      const actions = outbox.slice(0, BATCH);
      const options = { keepalive: true, onFailure: () => setStalled(true) };
      const { progress } = await call(session.key, "answers", { actions }, options);
      // The outbox now belongs to the tab that took over.
      if (halted.aborted) return;
      keep(outbox.slice(actions.length));
      setStalled(false);
      if (!outbox.length) settle(progress);
    }
  });

  function settle(progress) {
    const elsewhere = session.link !== "preview" && progress.next !== record.next;
    if (!elsewhere && !progress.completion) return;
    Object.assign(record, progress);
    if (record.onChange && !progress.completion) setStatus(say("moved_on"));
    record.onChange?.();
  }

  function answer(response) {
    record.last = randomId();
    keep([...outbox, { id: record.last, trial: record.next++, ...response }]);
    send();
  }

  function undo() {
    keep([...outbox, { undo: record.last }]);
    skipTo(record.next - 1);
    send();
  }

  function skipTo(trial) {
    record.next = trial;
    record.last = null;
  }

  addEventListener("beforeunload", (event) => stalled && event.preventDefault(), {
    signal: halted,
  });
  await send();
  return record;
}
