/**
 * Builds an element from "tag.class.class". Attributes named "on…" are listeners.
 * Strings become text nodes, and null or false leaves an attribute or child out.
 */
export function el(selector, attributes = {}, ...children) {
  const [tag, ...classes] = selector.split(".");
  const node = document.createElement(tag);
  if (classes.length) node.classList.add(...classes);
  for (const [name, value] of Object.entries(attributes)) {
    if (name.startsWith("on")) node.addEventListener(name.slice(2), value);
    else if (isPresent(value)) node.setAttribute(name, value === true ? "" : value);
  }
  fill(node, ...children);
  return node;
}

export function fill(node, ...children) {
  node.replaceChildren(...children.flat(2).filter(isPresent));
}

export function byId(id) {
  return document.getElementById(id);
}

/** Screen readers repeat a live region at every write, even of the same words. */
export function setText(node, text) {
  if (node.textContent !== text) node.textContent = text;
}

function isPresent(value) {
  return value !== null && value !== undefined && value !== false;
}
