// A text whose words can be chosen by mouse, finger or keyboard.

import { direction, element } from "./dom.js";

const UNSPACED = /[\p{sc=Han}\p{sc=Hira}\p{sc=Kana}\p{sc=Thai}\p{sc=Laoo}\p{sc=Khmr}\p{sc=Mymr}]/u;

/** Words, marks and spaces. Offsets count code points, as the server does, and not UTF-16 units. */
function pieces(text) {
  const split = (whole, granularity) =>
    Array.from(new Intl.Segmenter(undefined, { granularity }).segment(whole), ({ segment }) => segment);
  let end = 0;
  return split(text, "word")
    .flatMap((word) => (UNSPACED.test(word) ? split(word, "grapheme") : [word]))
    .map((piece) => ({ text: piece, start: end, end: (end += [...piece].length) }));
}

/** A span is {start, end}; both are null for what is missing. `changed` hears of each new choice. */
export function wordPicker(text, lang, changed) {
  const parts = pieces(text), missing = { text: "[missing]", start: null, end: null };
  const words = [...parts.filter((part) => part.text.trim()), missing];
  for (const part of [...parts, missing]) part.node = element("span", {}, part.text);
  words.forEach(({ node }, index) => {
    Object.assign(node, { id: `word-${index}`, className: "word" });
    node.setAttribute("role", "option");
    node.dataset.index = index;
  });
  missing.node.classList.add("missing");
  const node = element(
    "div",
    {
      class: "prose words", dir: direction(text), lang: lang || false, tabindex: 0,
      role: "listbox", "aria-multiselectable": "true", "aria-orientation": "horizontal", "aria-label": "Words to mark",
    },
    parts.map((part) => part.node), " ", missing.node,
  );

  let anchor = null, cursor = -1, dragging = false, awaitsLast = false;
  const last = words.length - 1;

  function chosen() {
    if (anchor === null) return null;
    const from = Math.min(anchor, cursor), to = Math.max(anchor, cursor);
    return { start: words[from].start, end: words[from < last ? Math.min(to, last - 1) : last].end };
  }

  const within = (part, span) =>
    part === missing || span.start === null ? part.start === span.start : part.start < span.end && span.start < part.end;

  function choose(from, to) {
    [anchor, cursor] = [from, to];
    const span = chosen();
    for (const part of [...parts, missing]) {
      const inside = Boolean(span) && within(part, span);
      part.node.classList.toggle("chosen", inside);
      if (part.node.id) part.node.setAttribute("aria-selected", inside);
    }
    if (span) node.setAttribute("aria-activedescendant", `word-${cursor}`);
    changed(span);
  }

  const wordAt = (target) => (target.dataset.index === undefined ? null : Number(target.dataset.index));
  let pressed = null;
  node.addEventListener("pointerdown", (event) => {
    pressed = event.pointerType === "mouse" ? wordAt(event.target) : null;
    dragging = false;
  });
  node.addEventListener("pointerover", (event) => {
    const index = wordAt(event.target);
    if (!event.buttons) pressed = null;
    if (pressed === null || index === null || (index === pressed && !dragging)) return;
    [dragging, awaitsLast] = [true, false];
    choose(pressed, index);
  });
  node.addEventListener("click", (event) => {
    const index = wordAt(event.target);
    if (index === null || dragging) return;
    const extending = awaitsLast && index !== last && anchor !== last;
    awaitsLast = !extending;
    if (extending) choose(index === anchor ? null : anchor, index);
    else choose(index, index);
  });

  return {
    node,
    chosen,
    clear() {
      awaitsLast = false;
      choose(null, cursor);
    },
    /** Acts on an arrow key, Home or End; true if it was one. */
    move({ key, shiftKey }) {
      const forward = node.dir === "rtl" ? -1 : 1;
      const to = { ArrowRight: cursor + forward, ArrowLeft: cursor - forward, Home: 0, End: last }[key];
      if (to === undefined) return false;
      const index = Math.max(0, Math.min(last, to));
      awaitsLast = false;
      choose(shiftKey ? anchor ?? index : index, index);
      node.focus({ preventScroll: true });
      words[index].node.scrollIntoView({ block: "nearest" });
      return true;
    },
    paint(spans, severities) {
      for (const part of [...parts, missing]) {
        const own = spans.filter((span) => within(part, span)).map((span) => span.severity);
        part.node.dataset.severity = severities.findLast((severity) => own.includes(severity)) ?? "";
      }
    },
  };
}
