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

const speaker = (turn) => `Speaker ${(turn % 2) + 1}`;

function dialogue(turns, lang) {
  const turn = (text, index) => element("li", {}, element("small", {}, speaker(index)), prose(text, lang));
  return element("ol", { class: "dialogue" }, turns.map(turn));
}

export function material(page, study, again) {
  const input = (title, content) => card("input", again ? `${title} (same as before)` : title, content);
  return [
    page.source && input("Source", prose(page.source)),
    page.table?.length && input("Data", table(page.table)),
    page.context?.length && input("Conversation", dialogue(page.context, study.language)),
    page.references?.length && input("Reference", prose(page.references[0], study.language)),
  ].filter(Boolean);
}

export const emptiness = () => element("p", { class: "quiet" }, "(This text is empty.)");

export function outputs(page, study) {
  const reply = page.context?.length ? `: ${speaker(page.context.length)}'s reply` : "";
  return page.texts.map((text, index) => {
    const title = `Text ${page.texts.length > 1 ? letter(index) : "to rate"}${reply}`;
    return card("output", title, text.trim() ? prose(text, study.language) : emptiness());
  });
}
