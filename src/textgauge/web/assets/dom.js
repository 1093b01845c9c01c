// Builds elements. A string among the children becomes a text node, so it is never read as markup.

export const byId = (id) => document.getElementById(id);

export function element(tag, attributes = {}, ...children) {
  const made = document.createElement(tag);
  for (const [name, value] of Object.entries(attributes)) {
    if (value !== false && value !== undefined) made.setAttribute(name, value === true ? "" : value);
  }
  for (const child of children.flat()) if (child) made.append(child);
  return made;
}

/** A key's name beside what it does. Screen readers get the keys from the instructions. */
export const hint = (key) => element("kbd", { "aria-hidden": "true" }, String(key));

const RIGHT_TO_LEFT = /[\u0590-\u08ff\ufb1d-\ufdff\ufe70-\ufefc\u{10800}-\u{10fff}\u{1e800}-\u{1efff}]/gu;

/** By the letters as a whole: dir="auto" goes by the first, which may be of a foreign name. */
export function direction(text) {
  const count = (pattern) => text.match(pattern)?.length ?? 0;
  return count(RIGHT_TO_LEFT) > 0.4 * count(/\p{L}/gu) ? "rtl" : "ltr";
}

/** An element that holds a text of the study's. */
export const worded = (tag, text, attributes = {}) =>
  element(tag, { dir: direction(text), ...attributes }, text);
