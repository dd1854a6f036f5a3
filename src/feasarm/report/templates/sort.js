const body = document.querySelector("tbody");
const headings = document.querySelectorAll("th");
const names = new Intl.Collator(undefined, { numeric: true });
headings.forEach((heading, column) => heading.addEventListener("click", () => {
  const sign = heading.getAttribute("aria-sort") === "ascending" ? -1 : 1;
  headings.forEach((other) => other.removeAttribute("aria-sort"));
  heading.setAttribute("aria-sort", sign > 0 ? "ascending" : "descending");
  const cells = [...body.rows].map((row) => row.cells[column]);
  cells.sort((a, b) => {
    const [x, y] = [a.dataset.key, b.dataset.key];
    if (x && y) return sign * (x - y);
    // A cell without a value goes last, whichever the direction.
    return x || y ? !x - !y : sign * names.compare(a.textContent, b.textContent);
  });
  body.append(...cells.map((cell) => cell.parentNode));
}));
