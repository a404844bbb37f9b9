const STANDS = "I have looked, and the score stands.";
const articles = [...document.querySelectorAll("article")];
const waiting = articles.filter((article) => article.querySelector("[data-flagged]"));
const storeName = `holy-queens review ${location.pathname}`;
// By student and question. An entry is a decision once Enter has been pressed on it.
const entries = JSON.parse(localStorage.getItem(storeName) ?? "{}");
let current = null;

const studentOf = (form) => form.closest("article").dataset;
const keyOf = (form) => JSON.stringify([studentOf(form).student, form.dataset.question]);
const isDecided = (form) => Boolean(entries[keyOf(form)]?.decided);
const openForms = (article) =>
  [...article.querySelectorAll("form[data-flagged]")].filter((form) => !isDecided(form));

function remember(form, decided) {
  const { score, reason } = Object.fromEntries(new FormData(form));
  entries[keyOf(form)] = { score: score ?? "", reason, decided, answer: studentOf(form).answer };
  store(form);
}

function store(form) {
  localStorage.setItem(storeName, JSON.stringify(entries));
  form.querySelector("output").value = isDecided(form) ? "✓ decided" : "";
  const left = waiting.filter((article) => openForms(article).length).length;
  document.getElementById("progress").textContent = `${left} of ${waiting.length} still to decide`;
}

function offer(reason) {
  const list = document.getElementById("reasons");
  if (![...list.options].some((option) => option.value === reason)) list.append(new Option("", reason));
}

function show(article) {
  current = article;
  articles.forEach((other) => (other.hidden = other !== article));
  history.replaceState(null, "", `#${encodeURIComponent(article.dataset.student)}`);
  (openForms(article)[0] ?? article).querySelector("input")?.focus();
}

function move(by) {
  const at = waiting.indexOf(current);
  if (waiting.length) show(waiting.at(at < 0 ? 0 : (at + by) % waiting.length));
}

function asCell(text) {
  const guarded = /^\s*[=+@-]/.test(text) ? `'${text}` : text; // or a spreadsheet would run it
  return `"${guarded.replaceAll('"', '""')}"`;
}

function save() {
  const rows = [["student", "question", "score", "reason"]];
  for (const [key, { score, reason, decided }] of Object.entries(entries)) {
    if (decided || score) rows.push([...JSON.parse(key), score, reason]);
  }
  const text = "\ufeff" + rows.map((row) => row.map(asCell).join(",") + "\r\n").join("");
  const href = URL.createObjectURL(new Blob([text], { type: "text/csv" }));
  Object.assign(document.createElement("a"), { href, download: "review.csv" }).click();
}

for (const form of document.forms) {
  const entry = entries[keyOf(form)];
  if (entry && entry.answer !== studentOf(form).answer) entry.decided = false;
  if (entry) {
    form.elements.reason.value = entry.reason;
    if (form.elements.score) form.elements.score.value = entry.score;
    offer(entry.reason);
    store(form);
  }
  form.addEventListener("input", () => remember(form, false));
  form.addEventListener("reset", () => {
    delete entries[keyOf(form)];
    store(form);
  });
  form.addEventListener("submit", (event) => {
    event.preventDefault();
    if (!form.elements.score?.value) form.elements.reason.value ||= STANDS;
    remember(form, true);
    offer(form.elements.reason.value);
    const following = [current, ...waiting].find((article) => openForms(article).length);
    following ? show(following) : document.getElementById("save").focus();
  });
}

const find = (typed) => articles.find(({ dataset }) => [dataset.student, dataset.name].includes(typed));
document.getElementById("look-up").addEventListener("change", ({ target }) => {
  if (target.value && find(target.value)) show(find(target.value));
});
document.getElementById("previous").addEventListener("click", () => move(-1));
document.getElementById("next").addEventListener("click", () => move(1));
document.getElementById("save").addEventListener("click", save);
document.addEventListener("keydown", (event) => {
  const step = event.altKey && { ArrowDown: 1, ArrowUp: -1 }[event.key];
  const saves = (event.ctrlKey || event.metaKey) && event.key === "s";
  if (step || saves) event.preventDefault();
  if (step) move(step);
  if (saves) save();
});

const named = location.hash && find(decodeURIComponent(location.hash.slice(1)));
const first = named || waiting.find((article) => openForms(article).length) || waiting[0];
document.getElementById("nobody").hidden = waiting.length > 0;
if (document.forms.length) store(document.forms[0]);
if (first) show(first);
