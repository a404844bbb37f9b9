let editing = null; // the item that is being changed, as it was shown

function drawItems() {
  $("items")?.replaceChildren(...state.rubric.item.map(rowOf));
  draw();
}

const withCode = (words) => words.split(/`([^`]+)`/).map((text, i) => (i % 2 ? made("code", {}, text) : text));

function rowOf(item, place, { length }) {
  const checked = mark.items.includes(item.id);
  const box = made("input", { type: "checkbox", checked, onchange: () => toggle(item) });
  const key = made("kbd", {}, place < 10 ? (place + 1) % 10 : "");
  const note = made("i", { className: "quiet" }, mark.included.includes(item.id) ? " (in the typed score)" : "");
  const label = made("label", {}, box, key, made("b", {}, signed(item.points)), made("span", {}, ...withCode(item.words), note));
  const mover = (action, sign, isAtTheEnd) => {
    const [id, title] = [`${action}-${item.id}`, `Move ${action}`];
    const onclick = async ({ detail: clicks }) => {
      await send(addresses.rubric, { action, item });
      if (!clicks) $(id)?.focus(); // by the keyboard, whose next Enter would otherwise decide
    };
    return made("button", { type: "button", id, title, ariaLabel: title, className: isAtTheEnd ? "idle" : "", onclick }, sign);
  };
  const change = made("button", { type: "button", title: "Change or remove", onclick: () => edit(item) }, "Change");
  return made("li", {}, label, mover("up", "↑", place === 0), mover("down", "↓", place === length - 1), change);
}

const typedIn = ({ elements }) => ({ words: elements.words.value, points: elements.points.value });

function typeInto({ elements }, { words, points }) {
  [elements.words.value, elements.points.value] = [words, points];
}

function hasUnsavedChange() {
  if (!editing) return false;
  const { words, points } = typedIn($("change"));
  return words !== editing.words || points !== String(editing.points);
}

// Gives the form in which an item is typed but not saved, if any.
function unsavedItem() {
  if (hasUnsavedChange()) return $("change");
  return $("item") && Object.values(typedIn($("item"))).join("").trim() ? $("item") : null;
}

function edit(item) {
  if (hasUnsavedChange()) {
    refuse("Save or cancel this change first.");
  } else {
    editing = item;
    typeInto($("change"), item);
  }
  $("change").hidden = false;
  $("change").elements.words.focus();
}

function finishChange(isSaved) {
  if (isSaved) {
    $("change").reset();
    keepItems();
    return location.reload(); // since the scores of earlier decisions have moved
  }
  // If someone else changed it, the marker has now been told, and a second try replaces that.
  editing = state.rubric.item.find(({ id }) => id === editing.id) ?? { ...editing, isGone: true };
}

$("item")?.addEventListener("submit", async (event) => {
  event.preventDefault();
  const { words, points } = event.target.elements;
  if (!points.value && document.activeElement === words) return points.focus();
  const reply = await send(addresses.rubric, typedIn(event.target));
  if (!reply) return;
  event.target.reset();
  toggle(reply);
});

$("change")?.addEventListener("submit", async (event) => {
  event.preventDefault();
  const item = editing.isGone ? null : editing;
  finishChange(await send(addresses.rubric, { item, ...typedIn(event.target) }));
});

$("remove")?.addEventListener("click", async () => {
  const change = { action: "remove", item: editing };
  let reply = await send(addresses.rubric, change);
  if (reply?.asks) reply = confirm(reply.asks) && (await send(addresses.rubric, { ...change, is_confirmed: true }));
  finishChange(reply);
});

$("change")?.addEventListener("reset", () => {
  editing = null;
  $("change").hidden = true;
});

for (const form of document.querySelectorAll(".item")) {
  form.addEventListener("reset", () => {
    document.activeElement.blur();
    refuse("");
  });
}

$("start")?.addEventListener("change", async ({ target }) => {
  const start = target.value;
  target.blur();
  if (await send(addresses.rubric, { action: "start", start })) location.reload();
});
