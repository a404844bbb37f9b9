const $ = (id) => document.getElementById(id);
const { comment, score, same } = $("decision").elements;
const chosen = new Set();
let editing = null; // the id of the item that is being changed
let isSaving = false;

const signed = (points) => (points < 0 ? `−${-points}` : `+${points}`);
const made = (tag, properties, ...children) => {
  const element = Object.assign(document.createElement(tag), properties);
  element.append(...children);
  return element;
};

// As the server works it out.
function scoreOfItems() {
  const points = state.rubric.filter((item) => chosen.has(item.id)).map((item) => item.points);
  const start = state.start ?? (state.rubric.find((item) => item.points)?.points > 0 ? 0 : state.most);
  const sum = points.reduce((total, value) => total + value, start);
  return Math.round(100 * Math.max(0, Math.min(state.most, sum))) / 100;
}

function draw() {
  score.placeholder = state.isWhole ? "stands" : scoreOfItems();
  $("items")?.replaceChildren(...state.rubric.map(rowOf));
}

function rowOf(item, place) {
  const box = made("input", { type: "checkbox", checked: chosen.has(item.id), onchange: () => toggle(item) });
  const key = made("kbd", {}, place < 10 ? (place + 1) % 10 : "");
  const label = made("label", {}, box, key, made("b", {}, signed(item.points)), made("span", {}, item.words));
  return made("li", {}, label, made("button", { type: "button", onclick: () => edit(item) }, "Change"));
}

function toggle(item) {
  if (!chosen.delete(item.id)) chosen.add(item.id);
  score.value = ""; // the items decide again
  draw();
}

function edit(item) {
  const { words, points } = $("item").elements;
  [editing, words.value, points.value] = [item.id, item.words, item.points];
  words.focus();
}

function fill(form) {
  chosen.clear();
  form.items.forEach((id) => chosen.add(id));
  [comment.value, score.value] = [form.comment, form.score];
  draw();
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
    reply = isOurs ? await response.json() : { error: `The desk answers ${response.status}. Log in again in another tab.` };
  } catch {
    reply = { error: "The desk does not answer. Start it again, and then press Enter." };
  }
  isSaving = false;
  if (reply.students) state.students[0] = reply.students[0];
  $("error").hidden = !reply.error;
  $("error").textContent = reply.error ? `Not saved. ${reply.error}` : "";
  return reply.error ? null : reply;
}

async function decide() {
  const students = same?.checked ? state.students : state.students.slice(0, 1);
  const form = { students, items: [...chosen], comment: comment.value, score: score.value };
  if (!(await send(addresses.decide, form))) return;
  isSaving = true; // until the next answer is there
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
  state.rubric = reply.rubric;
  editing === null ? toggle({ id: reply.id }) : draw();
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
  event.target.blur();
});

const KEYS = {
  m: () => $("suggested")?.click(),
  ArrowLeft: () => $("before").click(),
  ArrowRight: () => $("after").click(),
  n: () => $("skip").click(),
  a: () => $("item")?.elements.words.focus(),
  c: () => comment.focus(),
  s: () => score.select(),
  "/": () => $("look-up").focus(),
};

document.addEventListener("keydown", (event) => {
  const { key, target } = event;
  if (event.ctrlKey || event.metaKey || event.altKey || event.isComposing) return;
  if (key === "Enter") {
    const hasItsOwnEnter = target.closest("a, button, #item, nav") || (target === comment && event.shiftKey);
    if (hasItsOwnEnter) return;
    event.preventDefault();
    if (!event.repeat) decide();
  } else if (key === "Escape") {
    if (target.closest("#item")) {
      editing = null;
      $("item").reset();
    }
    target.blur();
  } else if (!target.matches("textarea, input:not([type=checkbox])")) {
    const item = /^\d$/.test(key) && state.rubric[(Number(key) + 9) % 10];
    if (item || KEYS[key]) event.preventDefault();
    item ? toggle(item) : KEYS[key]?.();
  }
});

fill(state.form);
