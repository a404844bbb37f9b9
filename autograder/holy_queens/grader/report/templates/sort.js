const table = document.getElementById("students");
const search = document.getElementById("search");
const headings = [...table.tHead.rows[0].cells];
// The view is kept in the browser's history, so that it is still there after Back.
const view = { column: null, sign: 1, words: "", ...history.state };
const plain = (text) => text.normalize("NFD").replace(/\p{M}/gu, "").toLowerCase();

function show() {
  const rows = [...table.tBodies[0].rows];
  const words = plain(view.words).split(/\s+/);
  rows.forEach((row) => (row.hidden = !words.every((word) => plain(row.textContent).includes(word))));
  if (view.column !== null) {
    const heading = headings[view.column];
    headings.forEach((other) => other.removeAttribute("aria-sort"));
    heading.setAttribute("aria-sort", view.sign > 0 ? "ascending" : "descending");
    const text = (row) => row.cells[view.column].textContent.trim();
    const compare = heading.classList.contains("number")
      ? (a, b) => a - b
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
document.getElementById("open-as-a-file").hidden = location.protocol === "file:";
show();
