const $ = (id) => document.getElementById(id);
const { comment, score, same } = $("decision").elements;
let mark; // the items, and any typed score or change
let beforeTyping; // the mark as it was when the score's field was entered
let editing = null; // the id of the item that is being changed
let isSaving = false;

const signed = (points) => (points < 0 ? `−${-points}` : `+${points}`);
const made = (tag, properties, ...children) => {
  const element = Object.assign(document.createElement(tag), properties);
  element.append(...children);
  return element;
};

const rounded = (points) => Math.round(100 * points) / 100;

// As the server works it out, with the sum in words.
function workedOut() {
  const [shown] = state.students;
  const most = shown.seen[2];
  const start = mark.typed ?? shown.start ?? (state.rubric.start === "zero" ? 0 : most);
  const counting = state.rubric.item.filter(({ id }) => mark.items.includes(id) && !mark.included.includes(id));
  const changes = [...counting.map((item) => item.points), mark.change].filter(Boolean);
  const sum = changes.reduce((total, value) => total + value, start);
  const total = rounded(Math.max(Math.min(0, start), Math.min(Math.max(most, start), sum)));
  const terms = [rounded(start) + (mark.typed === null ? "" : " typed"), ...changes.map(signed)];
  const limit = rounded(sum) === total ? "" : `, which is held to ${total}`;
  return { total, most, isHeld: limit !== "", words: changes.length ? `${terms.join(" ")} = ${rounded(sum)}${limit}.` : "" };
}

function draw() {
  const { total, most, words } = workedOut();
  const isEntered = mark.typed !== null || mark.change !== 0;
  if (document.activeElement !== score && !isMistyped()) score.value = isEntered ? total : "";
  score.placeholder = state.isWhole ? "stands" : total;
  const added = Object.entries(state.students[0].added).filter(([, add]) => add && state.isWhole);
  const gets = ([who, add]) => `With ${signed(add)} from adjustments/, ${state.names[who]} gets ${rounded(Math.max(0, total + add))}.`;
  $("sum").textContent = [words, ...added.map(gets)].join(" ");
  $("most").textContent = rounded(most);
  if ($("start")) $("start").value = state.rubric.start || "full";
}

function drawItems() {
  $("items")?.replaceChildren(...state.rubric.item.map(rowOf));
  draw();
}

function rowOf(item, place) {
  const checked = mark.items.includes(item.id);
  const box = made("input", { type: "checkbox", checked, onchange: () => toggle(item) });
  const key = made("kbd", {}, place < 10 ? (place + 1) % 10 : "");
  const note = made("i", { className: "quiet" }, mark.included.includes(item.id) ? " (in the typed score)" : "");
  const label = made("label", {}, box, key, made("b", {}, signed(item.points)), made("span", {}, item.words, note));
  return made("li", {}, label, made("button", { type: "button", onclick: () => edit(item) }, "Change"));
}

function toggle({ id }) {
  const without = (ids) => ids.filter((other) => other !== id);
  const items = mark.items.includes(id) ? without(mark.items) : [...mark.items, id];
  mark = { ...mark, items, included: without(mark.included) };
  drawItems();
}

const typedText = () => score.value.replace(/\s/g, "").replace(",", ".").replace(/[−–]/, "-");
const isMistyped = () => !/^([+-]?(\d+\.?\d*|\.\d+))?$/.test(typedText());

// A number is the score, whatever items are ticked. With a sign, it changes the score that was shown.
function takeTyped() {
  if (isMistyped()) return;
  const [text, { items }] = [typedText(), mark];
  const typedAs = (typed) => ({ items, typed, included: typed === null ? [] : items, change: 0 });
  if (/^[+-]/.test(text)) {
    mark = { ...beforeTyping, items };
    // A change to a sum that is out of range would be swallowed, so it starts from what was shown.
    if (workedOut().isHeld) mark = typedAs(workedOut().total);
    mark.change += Number(text);
  } else {
    mark = typedAs(text ? Number(text) : null);
  }
  drawItems();
}

function edit(item) {
  const { words, points } = $("item").elements;
  [editing, words.value, points.value] = [item.id, item.words, item.points];
  words.focus();
}

function fill(form) {
  mark = beforeTyping = { items: [], typed: null, included: [], change: 0, ...form.mark };
  [comment.value, score.value] = [form.comment, ""];
  score.blur();
  drawItems();
}

function refuse(why) {
  $("error").hidden = !why;
  $("error").textContent = why ? `Not saved. ${why}` : "";
}

// Gives the reply, or null after it has said why nothing was saved.
async function send(address, body) {
  if (isSaving) return null;
  isSaving = true;
  let reply;
  try {
    const headers = { "X-XSRFToken": xsrf };
    const response = await fetch(address, { method: "POST", headers, body: JSON.stringify(body) });
    const isOurs = response.ok || response.status === 409;
    reply = isOurs ? await response.json() : { error: `The desk answers ${response.status}. Open its address in another tab, and then press Enter here.` };
  } catch {
    reply = { error: "The desk does not answer. Start it again, and then press Enter." };
  }
  isSaving = false;
  state.students[0] = reply.shown ?? state.students[0];
  state.rubric = reply.rubric ?? state.rubric;
  drawItems();
  refuse(reply.error);
  return reply.error ? null : reply;
}

// With `takesBack`, the answer returns to its automatic score, or to unmarked.
async function decide(takesBack = false) {
  if (isMistyped() && !takesBack) return refuse("Type a score like 2.5, or a change like +1.");
  const students = same?.checked ? state.students : state.students.slice(0, 1);
  const form = { students, rubric: state.rubric, mark: takesBack ? null : mark, comment: comment.value };
  if (!(await send(addresses.decide, form))) return;
  isSaving = true; // until the next answer is there
  if (takesBack) return location.reload();
  const back = new URLSearchParams(location.search).get("back");
  location.href = back ? `${addresses.student}&student=${encodeURIComponent(back)}` : $("skip").href;
}

$("decision").addEventListener("submit", (event) => {
  event.preventDefault();
  decide();
});

$("item")?.addEventListener("submit", async (event) => {
  event.preventDefault();
  const { words, points } = event.target.elements;
  if (!points.value && document.activeElement === words) return points.focus();
  const reply = await send(addresses.rubric, { id: editing, words: words.value, points: points.value });
  if (!reply) return;
  if (editing === null) toggle(reply);
  editing = null;
  event.target.reset();
  document.activeElement.blur();
});

for (const button of document.querySelectorAll("[data-form]")) {
  button.addEventListener("click", () => {
    fill(JSON.parse(button.dataset.form));
    decide();
  });
}

$("suggested")?.addEventListener("click", (event) => {
  score.value = state.suggested;
  takeTyped();
  event.target.blur();
});

score.addEventListener("focus", () => (beforeTyping = mark));
score.addEventListener("input", takeTyped);
score.addEventListener("blur", draw);
$("take-back")?.addEventListener("click", () => decide(true));
$("start")?.addEventListener("change", ({ target }) => {
  send(addresses.rubric, { start: target.value });
  target.blur();
});

const KEYS = {
  m: () => $("suggested")?.click(),
  ArrowLeft: () => $("before").click(),
  ArrowRight: () => $("after").click(),
  n: () => $("skip").click(),
  a: () => $("item")?.elements.words.focus(),
  c: () => comment.focus(),
  s: () => {
    score.focus();
    score.select();
  },
  "/": () => $("look-up").focus(),
};

document.addEventListener("keydown", (event) => {
  const { key, target } = event;
  if (event.ctrlKey || event.metaKey || event.altKey || event.isComposing) return;
  if (key === "Enter") {
    const hasItsOwnEnter = target.closest("a, button, select, #item, nav") || (target === comment && event.shiftKey);
    if (hasItsOwnEnter) return;
    event.preventDefault();
    if (!event.repeat) decide();
  } else if (key === "Escape") {
    if (target.closest("#item")) {
      editing = null;
      $("item").reset();
    }
    target.blur();
  } else if (!target.matches("textarea, select, input:not([type=checkbox])")) {
    const item = /^\d$/.test(key) && state.rubric.item[(Number(key) + 9) % 10];
    if (item || KEYS[key]) event.preventDefault();
    item ? toggle(item) : KEYS[key]?.();
  }
});

fill(state.form);
