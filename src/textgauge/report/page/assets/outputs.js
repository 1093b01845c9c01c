// The browser of outputs. Users' text enters the page only as text nodes, and only one page of
// segments is in the document at a time. payload.py writes the data.

const PAGE = 10;
const FEW_SYSTEMS = 4;
const FEW_REFERENCES = 3;
const LONG_SOURCE = 700;
const MEANINGS = {
  match: "matched",
  partial: "partly matched",
  unsupported: "unsupported",
  missing: "missing from the output",
};
const USES = { match: "covered", partial: "partly", missing: "omitted" };

const byId = (id) => document.getElementById(id);
const count = (number, noun) => `${number.toLocaleString("en")} ${noun}${number === 1 ? "" : "s"}`;

async function unpack(text) {
  const binary = atob(text);
  const bytes = new Uint8Array(binary.length);
  for (let i = 0; i < binary.length; i++) bytes[i] = binary.charCodeAt(i);
  const stream = new Blob([bytes]).stream().pipeThrough(new DecompressionStream("gzip"));
  return new Response(stream).json();
}

const data = await unpack(byId("payload").textContent);
const controls = Object.fromEntries(
  ["metric", "order", "first", "second", "search", "everyone"].map((id) => [id, byId(id)]),
);
const everySystem = data.systems.map((_, system) => system);
let listed = [];
let page = 0;

// Choosing segments

const chosen = () => ({
  first: controls.first.selectedIndex,
  second: controls.second.selectedIndex,
  metric: controls.metric.selectedIndex,
});

function scoreOf(segment, system, metric) {
  return segment.outputs[system]?.scores[metric] ?? null;
}

/** A score turned so that more is better, or null. */
function merit(segment, system, metric) {
  const score = scoreOf(segment, system, metric);
  return score !== null && data.metrics[metric].better === "lower" ? -score : score;
}

function lead(segment, ahead, behind, metric) {
  const [a, b] = [merit(segment, ahead, metric), merit(segment, behind, metric)];
  return a === null || b === null ? null : a - b;
}

// An order with a `key` lists the segments for which that is not null, greatest first.
const ORDERS = [
  { label: "The random sample", sample: true },
  { label: "A’s largest leads", pair: true, key: (s, c) => lead(s, c.first, c.second, c.metric) },
  { label: "B’s largest leads", pair: true, key: (s, c) => lead(s, c.second, c.first, c.metric) },
  { label: "A’s best", key: (s, c) => merit(s, c.first, c.metric) },
  { label: "A’s worst", key: (s, c) => merit(s, c.first, c.metric), reversed: true },
  { label: "All, in order" },
].filter((order) => !order.pair || data.systems.length > 1);

function shownSystems(segment) {
  const { first, second } = chosen();
  const has = (system) => segment.outputs[system];
  const pair = [...new Set([first, second])].filter(has);
  if (pair.length && !controls.everyone.checked) return pair;
  return [...new Set([...pair, ...everySystem.filter(has)])];
}

const fold = (text) => text.normalize("NFC").toLowerCase();

function mentions(segment, query) {
  segment.folded ??= fold(
    [segment.name, ...segment.givens.flatMap(Object.values)].flat(2).join("\n"),
  );
  return (
    segment.folded.includes(query) ||
    shownSystems(segment).some((system) => {
      const output = segment.outputs[system];
      return (output.folded ??= fold(output.text)).includes(query);
    })
  );
}

function choose() {
  const order = ORDERS[controls.order.selectedIndex];
  const query = fold(controls.search.value.trim());
  const choice = chosen();
  const total = count(data.segments.length, "segment");
  let status;
  if (order.sample && !query) {
    listed = data.drawn.map((index) => data.segments[index]);
    status =
      listed.length < data.segments.length
        ? `A random sample of ${listed.length.toLocaleString("en")} of ${total}`
        : `The whole set of ${total} in random order`;
    status += `, seed ${data.seed}.`;
  } else {
    listed = query ? data.segments.filter((segment) => mentions(segment, query)) : data.segments;
    status = `${listed.length.toLocaleString("en")} of ${total}${query ? " hold that text" : ""}.`;
    if (order.key) {
      const keyed = listed.map((segment) => ({ segment, key: order.key(segment, choice) }));
      const scored = keyed.filter(({ key }) => key !== null);
      scored.sort((a, b) => (order.reversed ? a.key - b.key : b.key - a.key));
      status += ` Sorted by ${data.metrics[choice.metric].name}`;
      const lacking = listed.length - scored.length;
      status += lacking ? `, without the ${lacking} that lack a score.` : ".";
      listed = scored.map(({ segment }) => segment);
    }
    if (query || order.key) status += " This is not a random sample.";
  }
  byId("status").textContent = status;
  turnTo(0);
}

// Drawing them

function element(tag, className, ...children) {
  const node = document.createElement(tag);
  if (className) node.className = className;
  for (const child of children) node.append(child);
  return node;
}

function passage(text, spans = []) {
  const node = element("p", "text");
  node.dir = "auto";
  let at = 0;
  for (let i = 0; i < spans.length; i += 3) {
    const start = at + spans[i];
    const end = start + spans[i + 1];
    const [kind, note] = data.styles[spans[i + 2]];
    const mark = element("mark", kind, text.slice(start, end));
    mark.title = note ? `${MEANINGS[kind]}: ${note}` : MEANINGS[kind];
    node.append(text.slice(at, start), mark);
    at = end;
  }
  node.append(text.slice(at));
  return node;
}

function number(value, digits, signed = false) {
  if (value === null) return "n/a";
  return (signed && value > 0 ? "+" : "") + value.toFixed(digits).replace("-", "−");
}

function folded(summary, nodes) {
  const details = element("details", "", element("summary", "", summary));
  for (const node of nodes) details.append(node);
  return details;
}

function records(table, kinds = []) {
  const list = element("ul", "records");
  table.forEach((record, i) => {
    list.append(element("li", USES[kinds[i]], element("bdi", "", record.join(" · "))));
  });
  return list;
}

/** One metric's tuples, units or faults. */
function items(metric, groups, open) {
  const list = element("dl", "items");
  for (const [label, kind, texts] of groups) {
    if (label === "tree") {
      const drawing = element("pre", "tree", texts.join("\n"));
      list.append(element("dt", "", label), element("dd", "", drawing));
      continue;
    }
    const entries = element("ul", "records");
    for (const text of texts) entries.append(element("li", kind, element("bdi", "", text)));
    list.append(element("dt", "", label), element("dd", "", entries));
  }
  const node = folded(`What ${data.metrics[metric].name} found`, [list]);
  node.open = open;
  return node;
}

/** The source, table and references, marked for one system's output. */
function givens(segment, system) {
  const output = segment.outputs[system];
  const { source, context, table, references } = segment.givens[output.given];
  const list = element("dl", "given");
  const add = (name, ...nodes) => list.append(element("dt", "", name), element("dd", "", ...nodes));
  if (context.length) add("Context", ...context.map((turn) => passage(turn)));
  if (source !== null) {
    add("Source", source.length > LONG_SOURCE ? folded("Show", [passage(source)]) : passage(source));
  }
  if (table.length) add("Table", records(table, output.records));
  if (references.length) {
    const all = references.map((text, i) => passage(text, output.referenceSpans?.[i]));
    const marked = (i) => output.referenceSpans?.[i]?.length > 0;
    // Where some must be folded away, those that the metric used stay in sight.
    const order = [...all.keys()];
    if (all.length > FEW_REFERENCES) order.sort((a, b) => marked(b) - marked(a));
    const nodes = order.map((i) => all[i]);
    const rest = nodes.splice(FEW_REFERENCES);
    if (rest.length) nodes.push(folded(`${rest.length} more`, rest));
    add(all.length > 1 ? "References" : "Reference", ...nodes);
  }
  return list;
}

function card(segment, system, name) {
  const output = segment.outputs[system];
  const { first, second, metric } = chosen();
  const letter = data.systems.length > 1 && { [second]: "B", [first]: "A" }[system];
  const figure = (label, text) => element("span", "", element("bdi", "", label), ` ${text}`);
  const scores = data.metrics.map(({ name, digits }, k) => {
    const node = figure(name, number(output.scores[k], digits));
    return k === metric ? element("b", "", node) : node;
  });
  const ratings = (output.ratings ?? []).map(([name, mean]) => figure(name, number(mean, 2)));
  const found = output.items ?? [];
  const inView = found.find(([k]) => k === metric) ?? found[0];
  const lists = found.map((one) => items(...one, one === inView));
  return element(
    "div",
    "output",
    element("p", "heading", letter ? element("span", "letter", letter) : "", name),
    element("div", "body", passage(output.text, output.spans), ...lists),
    element("p", "scores", ...scores),
    ratings.length ? element("p", "scores", element("span", "", "Mean rating:"), ...ratings) : "",
  );
}

function article(segment) {
  const systems = shownSystems(segment);
  const { first, second, metric } = chosen();
  const heading = element("h3", "heading", element("bdi", "", `Segment ${segment.name}`));
  for (const [name, value] of segment.givens[segment.outputs[systems[0]].given].tags) {
    if (value) heading.append(element("bdi", "quiet", `${name}: ${value}`));
  }
  const [a, b] = [scoreOf(segment, first, metric), scoreOf(segment, second, metric)];
  if (first !== second && a !== null && b !== null) {
    const { name, digits } = data.metrics[metric];
    heading.append(element("span", "gap", `A − B = ${number(a - b, digits, true)} ${name}`));
  }

  const absent = [...new Set([first, second])].filter((system) => !segment.outputs[system]);
  for (const system of absent) {
    heading.append(element("bdi", "gap", `no output from ${data.systems[system]}`));
  }

  const inputs = element("div", "", givens(segment, systems[0]));
  const differs = segment.givens.length > 1 || segment.outputs[systems[0]].spans;
  const names = systems.map((system) => {
    const name = element("bdi", "", data.systems[system]);
    if (!differs || systems.length < 2) return element("b", "", name);
    const button = element("button", "name", name);
    button.title = "Mark the references and the table for this output";
    button.setAttribute("aria-pressed", system === systems[0]);
    button.addEventListener("click", () => {
      for (const other of names) other.setAttribute("aria-pressed", other === button);
      inputs.replaceChildren(givens(segment, system));
    });
    return button;
  });
  const cards = systems.map((system, i) => card(segment, system, names[i]));
  return element("article", "segment", heading, inputs, element("div", "cards", ...cards));
}

function turnTo(number) {
  page = number;
  const [start, end] = [page * PAGE, Math.min(listed.length, (page + 1) * PAGE)];
  byId("segments").replaceChildren(...listed.slice(start, end).map(article));
  byId("place").textContent = `${start + 1} to ${end} of ${listed.length.toLocaleString("en")}`;
  byId("previous").disabled = start === 0;
  byId("next").disabled = end === listed.length;
  byId("pager").hidden = listed.length <= PAGE;
}

function download(suffix) {
  const link = document.createElement("a");
  link.href = URL.createObjectURL(new Blob([data.exports[suffix]]));
  link.download = `sample-seed-${data.seed}${suffix}`;
  link.click();
  setTimeout(() => URL.revokeObjectURL(link.href), 60_000);
}

// Starting

for (const { label } of ORDERS) controls.order.add(new Option(label));
for (const name of data.systems) {
  controls.first.add(new Option(name));
  controls.second.add(new Option(name));
}
controls.second.selectedIndex = Math.min(1, data.systems.length - 1);
controls.everyone.checked = data.systems.length <= FEW_SYSTEMS;
controls.second.parentElement.hidden = data.systems.length < 2;
controls.everyone.parentElement.hidden = data.systems.length < 3;

byId("controls").addEventListener("submit", (event) => event.preventDefault());
for (const control of Object.values(controls)) control.addEventListener("input", choose);
byId("marks")?.addEventListener("input", ({ target }) => {
  byId("segments").classList.toggle("plain", !target.checked);
});
for (const [id, step] of Object.entries({ previous: -1, next: 1 })) {
  byId(id).addEventListener("click", () => {
    turnTo(page + step);
    byId("segments").focus({ preventScroll: true });
    byId("outputs").scrollIntoView();
  });
}
for (const button of document.querySelectorAll("[data-export]")) {
  button.addEventListener("click", () => download(button.dataset.export));
}
choose();
