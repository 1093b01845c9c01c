// Shows the outputs, and what they were written from.

import { direction, element, worded } from "./dom.js";

export const letter = (index) => String.fromCharCode(65 + index);

export const card = (kind, title, ...content) =>
  element("section", { class: `card ${kind}` }, element("h3", {}, title), ...content);

const prose = (text, lang) => worded("p", text, { class: "prose", lang: lang || false });

function table(records) {
  const width = Math.max(...records.map((record) => record.length));
  const names = width === 3 ? ["Subject", "Relation", "Object"] : ["Attribute", "Value"];
  const cell = (text) => element("td", {}, element("bdi", {}, text.replaceAll("_", " ")));
  const row = (record) => element("tr", {}, (record.length < width ? ["", ...record] : record).map(cell));
  return element(
    "table",
    { dir: direction(records.flat().join(" ")) },
    element("thead", {}, element("tr", {}, names.map((name) => element("th", { scope: "col" }, name)))),
    element("tbody", {}, records.map(row)),
  );
}

/** Counted from the end, so that the reply to be rated is always the second speaker's. */
function dialogue(turns, lang) {
  const turn = (text, index) => {
    const speaker = (turns.length - index) % 2 ? 1 : 2;
    return element("li", { class: `speaker-${speaker}` }, element("small", {}, `Speaker ${speaker}`), prose(text, lang));
  };
  return element("ol", { class: "dialogue" }, turns.map(turn));
}

export function material(page, study) {
  return [
    page.source && card("input", "Source", prose(page.source)),
    page.table?.length && card("input", "Data", table(page.table)),
    page.context?.length && card("input", "Conversation", dialogue(page.context, study.language)),
    page.references?.length && card("input", "Reference", prose(page.references[0], study.language)),
  ].filter(Boolean);
}

export const emptiness = () => element("p", { class: "quiet" }, "(This text is empty.)");

export function outputs(page, study) {
  const alone = page.context?.length ? "Speaker 2's reply" : "Text to rate";
  return page.texts.map((text, index) => {
    const title = page.texts.length > 1 ? `Text ${letter(index)}` : alone;
    return card("output", title, text.trim() ? prose(text, study.language) : emptiness());
  });
}
