// One page's questions, and which of their controls the keyboard is in.

import { byId } from "./dom.js";
import { material, outputs } from "./material.js";
import { PROTOCOLS } from "./protocols.js";

let lastInput = null;

export function showSheet(page, study, { answer, comment }) {
  const input = JSON.stringify([page.source, page.table, page.context, page.references]);
  const again = study.long_inputs && input === lastInput, read = byId("material").scrollTop;
  lastInput = input;
  const questions = study.questions.map((question, i) => PROTOCOLS[study.protocol](question, page, answer?.[i] ?? {}, study));
  const controls = questions.flatMap((question) => question.controls);
  const words = controls[0].words;
  byId("material").replaceChildren(...material(page, study, again));
  byId("texts").replaceChildren(...(questions[0].holdsTexts ? [] : outputs(page, study)));
  byId("questions").replaceChildren(...questions.map((question) => question.node));
  byId("comment").value = comment ?? "";
  byId("remarks").open = Boolean(comment);
  byId("work").className = study.protocol;
  byId("work").dataset.texts = page.texts.length;
  byId("work").dataset.long = study.long_inputs;

  let active;
  function activate(control) {
    active = control;
    for (const other of controls) other.node.classList.toggle("active", other === active);
  }
  function visit(control) {
    activate(control);
    control.node.scrollIntoView({ block: "nearest" });
    control.focus();
  }
  for (const control of controls) control.node.addEventListener("focusin", () => activate(control));
  activate(controls.find((control) => control.value() === null && !words) ?? controls[0]);

  return {
    words,
    /** Texts open at their start, a conversation at its end, and what was just read where it was left. */
    rewind() {
      const start = page.context?.length && !page.source ? byId("material").scrollHeight : 0;
      byId("material").scrollTop = again ? read : start;
      byId("texts").scrollTop = 0;
      scrollTo(0, 0);
      const below = byId("task").offsetTop > byId("material").offsetTop;
      if (again && below) byId("task").scrollIntoView();
    },
    state: () => ({ answer: questions.map((question) => question.reply()), comment: byId("comment").value }),
    digit(digit) {
      const answered = active;
      if (answered.digit(digit)) visit(controls[controls.indexOf(answered) + 1] ?? answered);
    },
    /** Goes to whatever keeps the page from being sent. Null if nothing does; else what to say. */
    obstacle() {
      const lacking = controls.find((control) => control.lack());
      if (lacking) {
        const movingOn = !active.lack() && active.node.contains(document.activeElement);
        visit(lacking);
        return movingOn ? "" : lacking.lack();
      }
      const torn = questions.find((question) => question.conflict?.());
      if (torn) visit(torn.controls[0]);
      return torn?.conflict() ?? null;
    },
  };
}
