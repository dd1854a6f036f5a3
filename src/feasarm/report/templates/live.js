const main = document.querySelector("main");
const trouble = document.querySelector("#trouble");
let shown = "";

function show(update) {
  const boxes = () => [...main.querySelectorAll(".scroll")];
  const places = boxes().map((box) => [box.scrollLeft, box.scrollTop]);
  // What is above the table may grow, so a reader who is past the top is kept beside the table.
  const [top, tableTop] = [scrollY, boxes()[0]?.getBoundingClientRect().top];
  main.innerHTML = update.content;
  document.title = update.title;
  sort();
  boxes().forEach((box, at) => box.scrollTo(...(places[at] ?? [0, 0])));
  scrollTo(scrollX, top);
  if (top && boxes().length) scrollBy(0, boxes()[0].getBoundingClientRect().top - tableTop || 0);
  keepHeadings();
}

async function refresh() {
  try {
    const update = await (await fetch(`/live?shown=${shown}`)).json();
    if (update.content) show(update);
    shown = update.version;
    trouble.textContent = update.trouble;
  } catch {
    trouble.textContent = "feasarm watch has gone away. This is the last that it showed.";
  }
  trouble.hidden = !trouble.textContent;
  setTimeout(refresh, 1000);
}
refresh();
