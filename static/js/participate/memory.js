// What outlives a reload. A preview keeps nothing, and neither does a browser that forbids it.

const unsaved = new Map();
let lasting = true;

export function keepNothing() {
  lasting = false;
}

export function recall(name) {
  if (!lasting || unsaved.has(name)) return unsaved.get(name) ?? null;
  try {
    return JSON.parse(localStorage.getItem(`texsense.${name}`));
  } catch {
    return null;
  }
}

/** Null forgets. */
export function remember(name, value) {
  unsaved.set(name, value);
  if (!lasting) return;
  try {
    if (value === null) localStorage.removeItem(`texsense.${name}`);
    else localStorage.setItem(`texsense.${name}`, JSON.stringify(value));
    unsaved.delete(name);
  } catch {
    // Storage is full or forbidden, so the value lasts as long as the tab.
  }
}

/** crypto.randomUUID() is missing over plain HTTP, which a lab's own network often uses. */
export function randomId() {
  const bytes = [...crypto.getRandomValues(new Uint8Array(16))];
  return bytes.map((byte) => byte.toString(16).padStart(2, "0")).join("");
}
