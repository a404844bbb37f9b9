const { comment, score, same } = $("decision").elements;
let mark; // the items, and any typed score or change
let beforeTyping; // the mark as it was when the score's field was entered
let isSaving = false;
let isLeaving = false; // after a decision, until the next answer is there

const signed = (points) => (points < 0 ? `−${-points}` : points ? `+${points}` : "0");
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
  const limit = rounded(sum) === total ? "" : `, so the score is ${total}`;
  return { total, most, isHeld: limit !== "", words: changes.length ? `${terms.join(" ")} = ${rounded(sum)}${limit}.` : "" };
}

function draw() {
  const { total, most, words } = workedOut();
  const isEntered = mark.typed !== null || mark.change !== 0;
  if (document.activeElement !== score && !isMistyped()) score.value = isEntered ? total : "";
  score.placeholder = state.isWhole ? "stands" : total;
  const added = Object.entries(state.students[0].added).filter(([, add]) => add && state.isWhole);
  const gets = ([who, add]) => `With ${signed(add)} from adjustments/, ${state.names[who] ?? "a member"} gets ${rounded(Math.max(0, total + add))}.`;
  $("sum").textContent = [words, ...added.map(gets)].join(" ");
  $("most").textContent = rounded(most);
  if ($("start")) $("start").value = state.rubric.start || "full";
}

function toggle({ id }) {
  const without = (ids) => ids.filter((other) => other !== id);
  const items = mark.items.includes(id) ? without(mark.items) : [...mark.items, id];
  mark = { ...mark, items, included: without(mark.included) };
  drawItems();
  keepDraft();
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

function fill(form) {
  mark = beforeTyping = { items: [], typed: null, included: [], change: 0, ...form.mark };
  [comment.value, score.value] = [form.comment, ""];
  score.blur();
  fitComment();
  drawItems();
}

function fitComment() {
  comment.style.height = "auto";
  comment.style.height = `${comment.scrollHeight + 4}px`;
}

function refuse(why) {
  $("error").hidden = !why;
  $("error").textContent = why ? `Not saved. ${why}` : "";
}

// Gives the reply, or null after it has said why nothing was saved.
async function send(address, body) {
  if (isSaving || isLeaving) return null;
  isSaving = true;
  const reply = await post(address, body);
  isSaving = false;
  state.students[0] = reply.shown ?? state.students[0];
  state.rubric = reply.rubric ?? state.rubric;
  drawItems();
  refuse(reply.error);
  return reply.error ? null : reply;
}

// `instead` is an earlier form, or one with no mark, which takes all back. What was entered then stays a draft.
async function decide(instead = null) {
  if (unsavedItem()) {
    unsavedItem().elements.words.focus();
    return refuse("You have typed an item. Press Enter to save it first, or else clear or cancel it.");
  }
  if (isMistyped() && !instead) return refuse("Type a score like 2.5, or a change like +1.");
  const students = same?.checked ? state.students : state.students.slice(0, 1);
  const form = { students, rubric: state.rubric, ...(instead ?? { mark, comment: comment.value }) };
  if (!(await send(addresses.decide, form))) return;
  isLeaving = true;
  if (!instead) dropDraft();
  if (instead && !instead.mark) return location.reload();
  const back = new URLSearchParams(location.search).get("back");
  location.href = back ? `${addresses.student}&student=${encodeURIComponent(back)}` : $("skip").href;
}

$("decision").addEventListener("submit", (event) => {
  event.preventDefault();
  decide();
});

for (const button of document.querySelectorAll("[data-form]")) {
  button.addEventListener("click", () => decide(JSON.parse(button.dataset.form)));
}

$("suggested")?.addEventListener("click", (event) => {
  score.value = state.suggested;
  takeTyped();
  keepDraft();
  event.target.blur();
});

comment.addEventListener("input", fitComment);
score.addEventListener("focus", () => (beforeTyping = mark));
score.addEventListener("input", takeTyped);
score.addEventListener("blur", draw);
$("take-back")?.addEventListener("click", () => decide({ mark: null }));
// A page that Back brings out of the browser's cache would show an earlier state.
addEventListener("pageshow", ({ persisted }) => persisted && location.reload());
