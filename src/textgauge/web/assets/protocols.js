// The controls that each protocol needs for one question, and the reply that they make up.
// Each takes the question, the page, the reply so far and the study.

import { choice, slider } from "./controls.js";
import { element, worded } from "./dom.js";
import { errorMarker } from "./errors.js";
import { letter, outputs } from "./material.js";

const single = (control, reply) => ({ node: control.node, controls: [control], reply });

const several = (question, controls, reply, conflict) => ({
  node: element("section", { class: "set" }, worded("h3", question.text, { class: "legend" }), controls.map((c) => c.node)),
  controls,
  reply,
  conflict,
});

function likert(question, _page, reply) {
  const options = question.labels.map((label, i) => ({ value: i + 1, number: i + 1, label }));
  const control = choice(question.text, options, reply.value, "scale");
  return single(control, () => ({ value: control.value() }));
}

function direct(question, _page, reply) {
  const control = slider(question.text, question.labels, reply.value);
  return single(control, () => ({ value: control.value() }));
}

function pairwise(question, _page, reply, study) {
  const options = [
    { value: "1,2", label: "A is better" },
    { value: "2,1", label: "B is better" },
  ];
  if (study.ties) options.splice(1, 0, { value: "1,1", label: "About the same" });
  const control = choice(question.text, options, reply.ranks?.join());
  return single(control, () => ({ ranks: control.value()?.split(",").map(Number) }));
}

function bestWorst(question, page, reply) {
  const options = page.texts.map((_, i) => ({ value: i, label: `Text ${letter(i)}` }));
  const best = choice("Best", options, reply.ranks?.indexOf(1), "line");
  const worst = choice("Worst", options, reply.ranks?.indexOf(3), "line");
  const rank = (_, i) => (i === best.value() ? 1 : i === worst.value() ? 3 : 2);
  const conflict = () => best.value() === worst.value() && "The best text and the worst must differ.";
  return several(question, [best, worst], () => ({ ranks: page.texts.map(rank) }), conflict);
}

function ranking(question, page, reply, study) {
  const ends = { 1: "best", [page.texts.length]: "worst" };
  const options = page.texts.map((_, i) => ({ value: i + 1, number: i + 1, label: ends[i + 1] ?? "" }));
  const controls = page.texts.map((_, i) => choice(`Text ${letter(i)}`, options, reply.ranks?.[i], "line ranks"));
  const ranks = () => controls.map((control) => control.value());
  const conflict = () => !study.ties && new Set(ranks()).size < controls.length && "Each text needs a rank of its own.";
  const text = `${question.text} ${study.ties ? "Equally good texts may share a rank." : ""}`;
  const set = several({ text }, controls, () => ({ ranks: ranks() }), conflict);
  if (study.questions.length > 1) return set;
  // With one question, each text's rank can stand right beside it.
  set.node.append(...outputs(page, study).map((card, i) => element("div", { class: "ranked" }, card, controls[i].node)));
  return { ...set, holdsTexts: true };
}

function pyramid(question, page, reply) {
  const options = [{ value: true, label: "Yes" }, { value: false, label: "No" }];
  const controls = page.units.map((unit, i) => choice(unit, options, reply.present?.[i], "line unit"));
  return several(question, controls, () => ({ present: controls.map((control) => control.value()) }));
}

function mqm(question, page, reply, study) {
  const marker = errorMarker(question, page.texts[0], study.language, reply.spans, true);
  return { ...single(marker, () => ({ spans: marker.value() })), holdsTexts: true };
}

function esa(question, page, reply, study) {
  const marker = errorMarker(question, page.texts[0], study.language, reply.spans, false);
  const score = slider("The text as a whole", question.labels, reply.value);
  const digit = (key) => (marker.words.chosen() ? marker : score).digit(key);
  return {
    node: element("div", {}, marker.node, score.node),
    holdsTexts: true,
    controls: [{ ...marker, digit }, { ...score, digit }],
    reply: () => ({ spans: marker.value(), value: score.value() }),
  };
}

export const PROTOCOLS = { likert, typicality: likert, direct, pairwise, best_worst: bestWorst, ranking, pyramid, mqm, esa };
