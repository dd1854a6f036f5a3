const main = document.querySelector("main");
const trouble = document.querySelector("#trouble");
let shown = "";

const keyOf = (node) => `${node.nodeName} ${node.id ?? ""} ${node.dataset?.name ?? ""}`;

// Change the page in place, so that the keyboard's focus and the selected text stay where they are.
function update(old, fresh) {
  if (old.nodeType !== Node.ELEMENT_NODE) return updateText(old, fresh.data);
  if (old !== main) {
    for (const { name } of [...old.attributes]) if (!fresh.hasAttribute(name)) old.removeAttribute(name);
    for (const { name, value, namespaceURI } of fresh.attributes) {
      if (old.getAttribute(name) !== value) old.setAttributeNS(namespaceURI, name, value);
    }
  }
  const unused = new Map();
  for (const child of old.childNodes) {
    if (!unused.has(keyOf(child))) unused.set(keyOf(child), []);
    unused.get(keyOf(child)).push(child);
  }
  const wanted = [...fresh.childNodes].map((child) => {
    const twin = unused.get(keyOf(child))?.shift();
    if (twin && !twin.isEqualNode(child)) update(twin, child);
    return twin ?? child;
  });
  for (const child of [...unused.values()].flat()) child.remove();
  // To move a node is to lose the focus in it, so the others move around the one that is in use.
  const inUse = [getSelection().anchorNode, document.activeElement];
  const fixed = wanted.find((child) => inUse.some((node) => child.contains(node)));
  let previous = null;
  for (const child of wanted) {
    const next = previous ? previous.nextSibling : old.firstChild;
    if (child !== next && child !== fixed) old.insertBefore(child, next);
    previous = child;
  }
}

function updateText(node, text) {
  const [old, most] = [node.data, Math.min(node.length, text.length)];
  let [start, end] = [0, 0];
  while (start < most && old[start] === text[start]) start++;
  while (start + end < most && old.at(-1 - end) === text.at(-1 - end)) end++;
  node.replaceData(start, old.length - start - end, text.slice(start, text.length - end));
}

function showTimes(root) {
  for (const time of root.querySelectorAll("time")) {
    const seconds = Math.max(0, Date.now() / 1000 - time.dataset.at);
    const [size, unit] = [[86400, "day"], [3600, "hour"], [60, "minute"]].find(([size]) => seconds >= 2 * size) ?? [1, "second"];
    const ago = new Intl.RelativeTimeFormat("en").format(-Math.floor(seconds / size), unit);
    if (!time.firstChild) time.append("");
    updateText(time.firstChild, `${ago}, on ${new Date(time.dataset.at * 1000).toLocaleString()}`);
  }
}

// What is being read stays in its place as the parts above it come and go. Rows change their order, so they do not count.
function inView() {
  const nodes = [...main.querySelectorAll("h1, h2, h3, main > p, figure, .scroll, .chart")];
  return nodes.filter((node) => node.getBoundingClientRect().bottom > 0);
}

function show({ content, title }) {
  const fresh = document.createElement("main");
  fresh.innerHTML = content;
  sort(fresh);
  showTimes(fresh);
  const anchors = inView().map((node) => [node, node.getBoundingClientRect().top]);
  update(main, fresh);
  document.title = title;
  const [node, before] = anchors.find(([node]) => node.isConnected) ?? [];
  if (scrollY && node) scrollBy(0, node.getBoundingClientRect().top - before);
  keepHeadings();
}

async function refresh() {
  try {
    const news = await (await fetch(`/live?shown=${shown}`, { signal: AbortSignal.timeout(8000) })).json();
    if (news.content) show(news);
    shown = news.version;
    trouble.textContent = news.trouble;
  } catch (error) {
    const what = error.name === "TimeoutError" ? "is not answering" : "has gone away";
    trouble.textContent = `feasarm watch ${what}. This is the last that it showed.`;
  }
  trouble.hidden = !trouble.textContent;
  setTimeout(refresh, 1000);
}
refresh();
setInterval(() => showTimes(main), 1000);
