// What is typed stays in this browser until it is saved or discarded.
const draftKey = (name) => `holy-queens ${state.keys[name]} ${name}`;
const stored = (name) => JSON.parse(localStorage.getItem(draftKey(name)));
const entered = () => ({ mark, comment: comment.value, mistyped: isMistyped() ? score.value : "", same: same?.checked });

function store(name, value) {
  value ? localStorage.setItem(draftKey(name), JSON.stringify(value)) : localStorage.removeItem(draftKey(name));
}

function keepDraft() {
  if (isLeaving) return;
  const isNew = JSON.stringify(entered()) !== untouched;
  store("answer", isNew && { ...entered(), lastDecision: state.students[0].last_decision });
}

const dropDraft = () => store("answer", null);

function keepItems() {
  const change = hasUnsavedChange() && { item: editing, typed: typedIn($("change")) };
  store("question", unsavedItem() && { item: typedIn($("item")), change });
}

function restore(draft, items) {
  if (draft) {
    fill(draft);
    if (draft.mistyped) score.value = draft.mistyped;
    if (same && draft.same === false) same.checked = false;
    // If someone has decided since, the marker is told so before this is saved.
    state.students[0].last_decision = draft.lastDecision;
    $("draft").hidden = false;
  }
  if (items) typeInto($("item"), items.item);
  if (items?.change) {
    edit(items.change.item);
    typeInto($("change"), items.change.typed);
  }
}

fill(state.form);
const untouched = JSON.stringify(entered());
restore(stored("answer"), stored("question"));

$("decision").addEventListener("input", keepDraft);
$("discard").addEventListener("click", () => {
  dropDraft();
  location.reload();
});
for (const form of document.querySelectorAll(".item")) {
  form.addEventListener("input", keepItems);
  form.addEventListener("reset", () => setTimeout(keepItems)); // the fields are cleared after this event
}
