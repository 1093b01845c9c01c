// Exchanges a worker's id for a personal link.

import { byId } from "./dom.js";
import { ask, randomId, recall, remember, say } from "./network.js";

const form = byId("join"), field = byId("worker");

form.addEventListener("submit", async (event) => {
  event.preventDefault();
  remember("browser", recall("browser") ?? randomId());
  try {
    const { token } = await ask("", { worker: field.value.trim(), browser: recall("browser") });
    location.replace(`../rate/${token}`);
  } catch (refusal) {
    say(refusal.message);
  }
});

const given = new URLSearchParams(location.search);
field.value = given.get("PROLIFIC_PID") ?? given.get("workerId") ?? "";
if (field.checkValidity()) form.requestSubmit();
else field.value = "";
