const names = new Intl.Collator(undefined, { numeric: true });
let order = null; // the heading that the reader has sorted by, and the direction

function sort(root = document) {
  const table = root.querySelector("table");
  const headings = table && order ? [...table.tHead.rows[0].cells] : [];
  const column = headings.findIndex((heading) => heading.textContent === order.title);
  if (column < 0) return;
  headings.forEach((other) => other.removeAttribute("aria-sort"));
  headings[column].setAttribute("aria-sort", order.sign > 0 ? "ascending" : "descending");
  const cells = [...table.tBodies[0].rows].map((row) => row.cells[column]);
  cells.sort((a, b) => {
    const [x, y] = [a.dataset.key, b.dataset.key];
    if (x && y) return order.sign * (x - y);
    // A cell without a value goes last, whichever the direction.
    return x || y ? !x - !y : order.sign * names.compare(a.textContent, b.textContent);
  });
  table.tBodies[0].append(...cells.map((cell) => cell.parentNode));
}

document.addEventListener("click", (event) => {
  const heading = event.target.closest("th");
  if (!heading?.querySelector("button")) return;
  const sign = heading.getAttribute("aria-sort") === "ascending" ? -1 : 1;
  order = { title: heading.textContent, sign };
  sort();
  const box = heading.closest(".scroll");
  box.scrollTop = 0;
  scrollBy(0, Math.min(box.getBoundingClientRect().top, 0));
  keepHeadings();
});

// The browser takes a heading behind the fixed first column to be in view.
document.addEventListener("focusin", (event) => {
  const heading = event.target.closest?.("th");
  if (!heading?.cellIndex) return;
  const edge = heading.parentNode.cells[0].getBoundingClientRect().right;
  heading.closest(".scroll").scrollLeft += Math.min(heading.getBoundingClientRect().left - edge, 0);
});

// A heading sticks to its own box, so it has to be told when that leaves the top of the window.
function keepHeadings() {
  for (const box of document.querySelectorAll(".scroll")) {
    box.style.setProperty("--hidden", `${Math.max(0, -box.getBoundingClientRect().top)}px`);
  }
}
addEventListener("scroll", keepHeadings, { passive: true });
