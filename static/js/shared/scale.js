export const LOWEST = 1;
export const MIDDLE = 5;
export const HIGHEST = 9;

/** How far along the scale a value lies, from 0 to 1. */
export function share(value) {
  return (value - LOWEST) / (HIGHEST - LOWEST);
}

export function placed(node, from, to = from) {
  node.style.setProperty("--from", share(from));
  node.style.setProperty("--to", share(to));
  return node;
}
