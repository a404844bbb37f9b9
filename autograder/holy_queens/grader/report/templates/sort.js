const table = document.getElementById("students");
const headings = [...table.tHead.rows[0].cells];
headings.forEach((heading, column) => {
  heading.querySelector("button").addEventListener("click", () => {
    const sign = heading.getAttribute("aria-sort") === "ascending" ? -1 : 1;
    headings.forEach((other) => other.removeAttribute("aria-sort"));
    heading.setAttribute("aria-sort", sign > 0 ? "ascending" : "descending");
    const text = (row) => row.cells[column].textContent.trim();
    const compare = heading.classList.contains("number")
      ? (a, b) => a - b
      : (a, b) => a.localeCompare(b, undefined, { numeric: true });
    const rows = [...table.tBodies[0].rows];
    // Empty cells go last in both directions.
    rows.sort((a, b) => !text(a) - !text(b) || sign * compare(text(a), text(b)));
    table.tBodies[0].append(...rows);
  });
});
