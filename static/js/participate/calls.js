import { request } from "../shared/api.js";
import { pause } from "../shared/timing.js";

const PATIENCE_MS = 15_000;
const FIRST_WAIT_MS = 250;
const LONGEST_WAIT_MS = 4000;

/** Only Texsense's own refusal is final: a proxy says all sorts of things during a restart. */
function isFinal(error) {
  return error.explained && error.status < 500 && error.status !== 429;
}

/** Repeats `attempt(signal)` until it works. The signal ends an attempt that hangs. */
export async function persist(attempt, { onFailure, patience = PATIENCE_MS } = {}) {
  for (let wait = FIRST_WAIT_MS; ; wait = Math.min(wait * 2, LONGEST_WAIT_MS)) {
    try {
      return await attempt(AbortSignal.timeout(patience));
    } catch (error) {
      if (isFinal(error)) throw error;
      onFailure?.();
      // The jitter keeps a whole class from coming back at the same instant.
      await pause(wait * (0.5 + Math.random() / 2));
    }
  }
}

/** Every route of a participant is safe to repeat. */
export function call(key, route, json, { onFailure, keepalive } = {}) {
  return persist(
    async (signal) => {
      const path = `/participate/${key}/${route}`;
      const answer = await request(json ? "POST" : "GET", path, { json, signal, keepalive });
      if (!answer?.progress) throw new Error("The reply was cut short, or is not from Texsense.");
      return answer;
    },
    { onFailure },
  );
}
