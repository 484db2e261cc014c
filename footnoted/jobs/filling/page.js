// Sorts by a column: numbers by size, then text. Cells without a value stay last either way.
const body = document.querySelector("tbody");
const headers = [...document.querySelectorAll("thead th")];
const collator = new Intl.Collator(undefined, { numeric: true });

function kind(cell) {
  return "number" in cell ? 0 : cell.value ? 1 : 2;
}

function sortBy(header) {
  const direction = header.getAttribute("aria-sort") === "ascending" ? -1 : 1;
  headers.forEach((other) => other.removeAttribute("aria-sort"));
  header.setAttribute("aria-sort", direction > 0 ? "ascending" : "descending");

  const rows = [...body.rows].map((row) => ({ row, cell: { ...row.cells[header.cellIndex].dataset } }));
  rows.sort(({ cell: a }, { cell: b }) =>
    kind(a) - kind(b) || direction * (kind(a) ? collator.compare(a.value, b.value) : a.number - b.number));
  body.replaceChildren(...rows.map(({ row }) => row));
}

for (const header of headers) {
  const button = document.createElement("button");
  button.append(...header.childNodes);
  button.addEventListener("click", () => sortBy(header));
  header.append(button);
}
