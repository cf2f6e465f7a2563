export function pause(milliseconds) {
  return new Promise((resolve) => setTimeout(resolve, milliseconds));
}

/**
 * Wraps a task so that runs never overlap. Calls made during a run merge into one more run
 * after it, so the newest state is always handled last.
 */
export function oneAtATime(task) {
  let running = null;
  let wanted = false;
  async function drain() {
    try {
      while (wanted) {
        wanted = false;
        await task();
      }
    } finally {
      running = null;
    }
  }
  return () => {
    wanted = true;
    return (running ??= drain());
  };
}

const QUICKEST_MS = 1000;
const SLOWEST_MS = 8000;

/** Calls `check` while the tab is visible: often while it returns true, then less and less. */
export async function keepChecking(check) {
  for (let wait = QUICKEST_MS; ;) {
    await pause(wait);
    if (!document.hidden) wait = (await check()) ? QUICKEST_MS : Math.min(wait * 1.5, SLOWEST_MS);
  }
}
