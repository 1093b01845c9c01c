// Moves through a rater's pages. One is left only when the server has said that it is stored.

import { byId, element } from "./dom.js";
import { ask, randomId, recall, Refusal, remember, say } from "./network.js";
import { showSheet } from "./sheet.js";

const study = JSON.parse(byId("study").textContent);
const form = byId("page"), instructions = byId("instructions"), shortcuts = byId("shortcuts");
let page = null, sheet = null, busy = false;

// Time on the page, but not while it is hidden or behind the instructions.
let spent = 0, since = null;
function seconds() {
  const now = performance.now() / 1000;
  spent += now - (since ?? now);
  since = document.hidden || instructions.open ? null : now;
  return spent;
}
document.addEventListener("visibilitychange", seconds);

function show(next) {
  page = next;
  const draft = page.done || recall(drafted())?.key !== page.key ? null : recall(drafted());
  sheet = page.done ? null : showSheet(page, study, draft ?? page);
  if (page.done) byId("ending").replaceChildren(...ending().filter(Boolean));
  form.hidden = byId("next").hidden = Boolean(page.done);
  byId("ending").hidden = !page.done;
  byId("latest").hidden = !page.answer;
  byId("back").disabled = !previous();
  byId("place").textContent = page.done ? "Finished" : `${page.position} of ${page.total}`;
  Object.assign(byId("progress"), { max: page.total || 1, value: previous() });
  [spent, since] = [draft?.seconds ?? 0, null];
  seconds();
  sheet?.rewind();
  byId("place").focus({ preventScroll: true });
}

// Kept apart, so that correcting an earlier page does not cost the work begun on the latest.
const drafted = () => (page.answer ? "correction" : "draft");

const previous = () => (page.done ? page.total : page.position - 1);

function ending() {
  const more = element("button", { type: "button" }, "Rate more");
  more.addEventListener("click", () => go(() => ask("/more", {})));
  return [
    element("h2", {}, page.total ? "Thank you" : "Nothing to rate"),
    element("p", {}, page.total ? "All your answers are saved." : "No texts need you just now. Please try again later."),
    page.code && element("p", {}, "Your completion code is ", element("code", { id: "code" }, page.code)),
    page.url && element("p", {}, element("a", { href: page.url, class: "primary" }, "Complete the study")),
    page.more && element("p", {}, `You have done your share. ${page.more} more could use your rating, if you wish.`),
    page.more && more,
  ];
}

/** Shows the page that `request` gives. Meanwhile nothing can be changed or sent twice. */
async function go(request) {
  if (busy) return;
  busy = form.inert = true;
  try {
    show(await request());
  } catch (error) {
    if (!(error instanceof Refusal)) throw error;
    say(error.message);
  } finally {
    busy = form.inert = false;
  }
}

/** It waits in the browser's storage, so closing the page without a connection does not lose it. */
async function send(rating) {
  remember("unsent", rating);
  let next;
  try {
    next = await ask("/rating", rating);
    for (const name of ["draft", "correction"]) if (recall(name)?.key === rating.key) remember(name, null);
  } catch (error) {
    next = await ask("/page");
    say(error.message);
  }
  remember("unsent", null);
  return next;
}

function rating() {
  const { answer, comment } = sheet.state();
  return { key: page.key, request: randomId(), answer, comment: comment.toWellFormed?.() ?? comment, seconds: seconds() };
}

form.addEventListener("submit", (event) => {
  event.preventDefault();
  if (busy) return;
  const obstacle = sheet.obstacle();
  say(obstacle ?? "");
  if (obstacle === null) go(() => send(rating()));
});

for (const type of ["input", "click", "pointerup"]) {
  form.addEventListener(type, () => {
    remember(drafted(), rating());
    say("");
  });
}

/** A correction is sent even if the rater leaves its page by another way than Next. */
function leave(route) {
  if (busy) return;
  const corrected = page.answer && recall(drafted())?.key === page.key;
  const obstacle = corrected ? sheet.obstacle() : null;
  if (obstacle !== null) return say(obstacle);
  go(async () => {
    if (corrected) await send(rating());
    return ask(route);
  });
}

byId("back").addEventListener("click", () => leave(`/page?position=${previous()}`));
byId("latest").addEventListener("click", () => leave("/page"));

function explain() {
  instructions.showModal();
  seconds();
}
byId("help").addEventListener("click", explain);
instructions.addEventListener("close", () => {
  remember("instructed", study.instructions);
  seconds();
  byId("place").focus({ preventScroll: true });
});

shortcuts.checked = recall("shortcuts") ?? true;
shortcuts.addEventListener("change", () => remember("shortcuts", shortcuts.checked));

/** Acts on a key; true if it did. */
function press(event) {
  const { key, target } = event;
  if (target.matches("textarea")) return false;
  if (key === "Enter") {
    if (instructions.open) return target.id === "about" && !instructions.close();
    if (!sheet || target.matches("button, a, summary")) return false;
    // A key held down must not carry a rater through pages that were answered before.
    if (!event.repeat) form.requestSubmit();
    return true;
  }
  if (instructions.open || busy || !page) return false;
  if (key === "Escape") sheet?.words?.clear();
  if (!target.matches("[type=text], [type=range]") && sheet?.words?.move(event)) return true;
  if (!shortcuts.checked || event.repeat) return false;
  // By its place on the keyboard as well, since some layouts keep their digits under Shift, or have no B.
  const digit = /^\d$/.test(key) ? key : /^Digit(\d)$/.exec(event.code)?.[1];
  const letter = /^\p{sc=Latin}$/u.test(key) ? key.toUpperCase() : /^Key(\w)$/.exec(event.code)?.[1];
  if (key === "?") explain();
  else if (letter === "B" && !target.matches("select")) byId("back").click();
  else if (digit && sheet && !target.matches("[type=text]")) sheet.digit(Number(digit));
  else return false;
  return true;
}

addEventListener("keydown", (event) => {
  if (!event.ctrlKey && !event.metaKey && !event.altKey && press(event)) event.preventDefault();
});

if (recall("instructed") !== study.instructions) explain();
go(async () => {
  const next = recall("unsent") && (await send(recall("unsent")));
  return next && !next.answer ? next : ask("/page");
});
