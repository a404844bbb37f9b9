const table = document.getElementById("students");
const search = document.getElementById("search");
const noMatch = document.getElementById("no-match");
const headings = [...table.tHead.rows[0].cells];
// The view is kept in the browser's history, so that it is still there after Back.
const view = { column: null, sign: 1, words: new URLSearchParams(location.search).get("find") ?? "", ...history.state };
// It takes o for ø, and e for é. Apostrophes are left out, since there are several kinds.
const { compare: compareLetters } = new Intl.Collator("en", { sensitivity: "base" });
const plain = (text) => text.normalize("NFC").replace(/['’‘ʼ`´]/g, "");
const holds = (text, word) =>
  Array.from({ length: text.length }).some((_, i) => !compareLetters(text.slice(i, i + word.length), word));

function show() {
  const rows = [...table.tBodies[0].rows];
  const words = plain(view.words).split(/[\s,]+/).filter(Boolean);
  for (const row of rows) {
    const text = plain(`${row.dataset.ids} ${row.textContent}`).replace(/\s+/g, " ");
    row.hidden = !words.every((word) => holds(text, word));
  }
  noMatch.hidden = !words.length || rows.some((row) => !row.hidden);
  noMatch.textContent = `No student matches “${view.words.trim()}”.`;
  document.querySelectorAll(".overview").forEach((part) => (part.hidden = words.length > 0));
  if (view.column !== null) {
    const heading = headings[view.column];
    headings.forEach((other) => other.removeAttribute("aria-sort"));
    heading.setAttribute("aria-sort", view.sign > 0 ? "ascending" : "descending");
    const text = (row) => row.cells[view.column].textContent.trim();
    const compare = heading.classList.contains("number")
      ? (a, b) => a.replace("−", "-") - b.replace("−", "-")
      : (a, b) => a.localeCompare(b, undefined, { numeric: true });
    // Empty cells go last in both directions.
    rows.sort((a, b) => !text(a) - !text(b) || view.sign * compare(text(a), text(b)));
    table.tBodies[0].append(...rows);
  }
  history.replaceState(view, "");
}

headings.forEach((heading, column) => {
  heading.querySelector("button").addEventListener("click", () => {
    Object.assign(view, { column, sign: view.column === column ? -view.sign : 1 });
    show();
  });
});
search.addEventListener("input", () => {
  view.words = search.value;
  show();
});
search.value = view.words;
document.getElementById("open-as-a-file").hidden ||= location.protocol === "file:";
show();
