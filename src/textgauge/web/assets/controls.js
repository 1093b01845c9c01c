// The controls of a page. Each has:
//   node      its element
//   value()   what it holds, or null
//   lack()    what the rater must still do, if anything
//   focus()   to move the keyboard into it
//   digit(d)  to act on a number key; true if that has answered it

import { direction, element, hint, worded } from "./dom.js";

let groups = 0;

/** One of several options, each {value, label}. */
export function choice(legend, options, initial, kind = "") {
  const name = `choice-${++groups}`;
  const inputs = options.map(({ value }) => element("input", { type: "radio", name, checked: value === initial }));
  const labels = options.map(({ label, number }, i) =>
    element("label", {}, inputs[i], number ? element("b", {}, String(number)) : hint(i + 1), " ", worded("span", label)));
  const dir = direction(options.map(({ label }) => label).join(" "));
  const node = element(
    "div",
    { class: `control ${kind}`, role: "radiogroup", tabindex: -1, "aria-labelledby": name },
    worded("p", legend, { class: "legend", id: name }),
    element("div", { class: "options", dir }, labels),
  );
  const value = () => options[inputs.findIndex((input) => input.checked)]?.value ?? null;
  return {
    node,
    value,
    lack: () => value() === null && "Please answer the highlighted question.",
    // Not the first option, which a ring around it would suggest.
    focus: () => node.focus({ preventScroll: true }),
    digit(digit) {
      const input = inputs[(digit || 10) - 1];
      input?.click();
      return Boolean(input);
    },
  };
}

/** Keypads also give Arabic, Persian or full-width digits. Each such set starts a row of 16. */
const plainDigits = (text) => text.trim().replace(/[\u0660-\u0669\u06f0-\u06f9\uff10-\uff19]/g, (digit) => digit.charCodeAt(0) % 16);

/** From 0 to 100. It starts with no value, since any would anchor the rater. */
export function slider(legend, labels, initial) {
  const id = `slider-${++groups}`;
  const range = element("input", { type: "range", min: 0, max: 100, tabindex: -1, "aria-labelledby": id });
  const box = element("input", {
    type: "text", inputmode: "numeric", maxlength: 3, autocomplete: "off", placeholder: "0–100",
    value: initial ?? "", "aria-labelledby": id, "aria-describedby": `${id}-scale`,
  });
  const scale = element("div", { class: "anchors", id: `${id}-scale` }, labels.map((label) => worded("span", label)));
  const track = element("div", { class: "track", dir: direction(labels.join(" ")) }, range, scale);
  const node = element(
    "div",
    { class: "control" },
    worded("p", legend, { class: "legend", id }),
    element("div", { class: "slider" }, track, box),
  );
  const value = () => {
    const typed = plainDigits(box.value);
    return /^\d+$/.test(typed) && typed <= 100 ? Number(typed) : null;
  };
  const show = () => {
    range.classList.toggle("unset", value() === null);
    range.value = value() ?? 50;
  };
  // A tap on the very middle changes nothing, so it gives no input event.
  for (const type of ["input", "pointerup"]) {
    range.addEventListener(type, () => {
      box.value = range.value;
      show();
    });
  }
  box.addEventListener("input", show);
  show();
  const focus = () => {
    box.focus({ preventScroll: true });
    box.select();
  };
  return {
    node,
    value,
    lack: () => value() === null && "Please give a score from 0 to 100.",
    focus,
    digit(digit) {
      focus();
      box.setRangeText(String(digit), 0, box.value.length, "end");
      box.dispatchEvent(new Event("input", { bubbles: true }));
      return false;
    },
  };
}
