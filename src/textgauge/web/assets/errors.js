// The control for marking errors, in MQM and ESA.

import { element, hint, worded } from "./dom.js";
import { card, emptiness } from "./material.js";
import { wordPicker } from "./words.js";

function menu(label, options, value, changed) {
  const node = element(
    "select",
    { "aria-label": label },
    options.includes(value) ? null : element("option", { value: "", disabled: true, selected: true }, `${label}…`),
    // The narrower name comes first, so that typing its first letters finds it.
    options.map((option) =>
      element("option", { value: option, selected: option === value }, option.replace(/^(.+)\/(.+)$/, "$2 ($1)"))),
  );
  node.addEventListener("input", () => changed(node.value));
  return node;
}

/** With `explicit`, a text with no marks must be declared free of errors. */
export function errorMarker(question, text, lang, initial, explicit) {
  const { severities, categories } = question, spans = structuredClone(initial ?? []), points = [...text];
  const buttons = severities.map((severity, i) =>
    element("button", { type: "button", "data-severity": severity, disabled: true }, hint(i + 1), ` Mark as ${severity}`));
  const cancel = element("button", { type: "button", disabled: true }, hint("Esc"), " Unselect");
  const words = wordPicker(text, lang, (span) => {
    for (const button of [...buttons, cancel]) button.disabled = !span;
  });
  cancel.addEventListener("click", words.clear);
  const list = element("ul", { class: "errors", "aria-live": "polite" });
  const clean = element("input", { type: "checkbox", checked: initial?.length === 0 });
  const declaration = element("label", { class: "clean" }, clean, "No errors ", hint(0));
  const node = element(
    "div",
    { class: "control marker" },
    worded("p", question.text, { class: "legend" }),
    card("output", "Text to rate", text.trim() ? element("p", { class: "unseen", lang: lang || false }, text) : emptiness(), words.node),
    element("div", { class: "row tools" }, buttons, cancel, explicit && declaration),
    list,
  );

  function refresh() {
    words.paint(spans, severities);
    clean.disabled = spans.length > 0;
    if (spans.length) clean.checked = false;
  }

  function entry(span) {
    const quote = span.start === null ? "[missing]" : points.slice(span.start, span.end).join("");
    const remove = element("button", { type: "button", "aria-label": `Remove the mark on ${quote}` }, "Remove");
    const change = (field) => (value) => {
      span[field] = value;
      refresh();
    };
    const item = element(
      "li", {},
      worded("q", quote),
      menu("Severity", severities, span.severity, change("severity")),
      categories.length && menu("Category", categories, span.category, change("category")),
      remove,
    );
    remove.addEventListener("click", () => {
      spans.splice(spans.indexOf(span), 1);
      item.remove();
      refresh();
      words.node.focus({ preventScroll: true });
    });
    return item;
  }

  function focus() {
    const unnamed = [...list.querySelectorAll("select")].find((select) => !select.value);
    (unnamed ?? words.node).focus({ preventScroll: !unnamed });
  }

  buttons.forEach((button, i) => button.addEventListener("click", () => {
    spans.push({ ...words.chosen(), severity: severities[i], category: "" });
    list.append(entry(spans.at(-1)));
    words.clear();
    refresh();
    focus();
  }));
  list.append(...spans.map(entry));
  refresh();

  return {
    node,
    focus,
    words,
    value: () => (spans.length || clean.checked || !explicit ? spans : null),
    lack() {
      if (words.chosen()) return "Say how severe the chosen words are, or unselect them.";
      if (categories.length && spans.some((span) => !span.category)) return "Please give each error a category.";
      return explicit && !spans.length && !clean.checked && "Mark an error, or tick No errors.";
    },
    digit(digit) {
      (digit ? buttons[digit - 1] : clean)?.click();
      return false;
    },
  };
}
