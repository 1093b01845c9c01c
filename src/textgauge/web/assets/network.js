// Talks to the server, for as long as it takes, and remembers things between visits.

import { byId } from "./dom.js";

export class Refusal extends Error {}

export const say = (message) => { byId("trouble").textContent = message; };

export function randomId() {
  const bytes = crypto.getRandomValues(new Uint8Array(16));
  return Array.from(bytes, (byte) => byte.toString(16).padStart(2, "0")).join("");
}

/** The server's answer. Every request is safe to repeat, so only a refusal ends the attempts. */
export async function ask(route, body) {
  const post = { method: "POST", headers: { "content-type": "application/json" }, body: JSON.stringify(body) };
  for (let wait = 300; ; wait = Math.min(2 * wait, 8000)) {
    try {
      const options = { ...(body && post), signal: AbortSignal.timeout(15000) };
      const response = await fetch(location.pathname + route, options);
      const answer = await response.json();
      if (response.ok) {
        say("");
        return answer;
      }
      if ([404, 409, 413, 422].includes(response.status)) throw new Refusal(answer.detail);
    } catch (error) {
      if (error instanceof Refusal) throw error;
    }
    say("No connection. Nothing is lost; trying again…");
    await new Promise((resume) => {
      setTimeout(resume, wait * (0.5 + Math.random()));
      addEventListener("online", resume, { once: true });
    });
  }
}

const unstored = new Map(); // for browsers that forbid storage

export function remember(name, value) {
  unstored.set(name, value);
  try {
    localStorage.setItem(`${location.pathname} ${name}`, JSON.stringify(value));
  } catch {
    // It lasts only as long as this page, then.
  }
}

export function recall(name) {
  try {
    return unstored.has(name) ? unstored.get(name) : JSON.parse(localStorage.getItem(`${location.pathname} ${name}`));
  } catch {
    return null;
  }
}
