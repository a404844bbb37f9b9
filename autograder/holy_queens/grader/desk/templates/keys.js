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
};

document.addEventListener("keydown", (event) => {
  const { key, target } = event;
  if (event.ctrlKey || event.metaKey || event.altKey || event.isComposing) return;
  if (key === "Enter") {
    const hasItsOwnEnter = target.closest("a, button, select, summary, .item, nav form") || (target === comment && event.shiftKey);
    if (hasItsOwnEnter) return;
    event.preventDefault();
    if (!event.repeat) decide();
  } else if (key === "Escape") {
    target.closest("#change")?.reset();
    target.blur();
  } else if (!target.matches("textarea, select, input:not([type=checkbox])")) {
    if (key.startsWith("Arrow") && target.matches("pre, .scroll") && target.scrollWidth > target.clientWidth) return;
    const item = /^\d$/.test(key) && state.rubric.item[(Number(key) + 9) % 10];
    if (item || KEYS[key]) event.preventDefault();
    item ? toggle(item) : KEYS[key]?.();
  }
});
