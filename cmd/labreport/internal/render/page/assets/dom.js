// Text reaches the page only as text nodes: nothing here parses markup.

// el makes an element from "tag.class.class", its attributes and its children.
// Children that are false, null or undefined are left out.
function el(selector, attributes, ...children) {
  const [tag, ...classes] = selector.split(".");
  const node = document.createElement(tag);
  node.classList.add(...classes.filter(Boolean));
  for (const [name, value] of Object.entries(attributes ?? {})) {
    if (name.startsWith("on")) node.addEventListener(name.slice(2), value);
    else if (value !== false && value != null) node.setAttribute(name, value);
  }
  for (const child of children.flat(Infinity)) {
    if (child !== false && child != null) node.append(child);
  }
  return node;
}

const shapes = { pass: "pass", wrong: "fail", answered: "none", flaky: "flaky" };

function icon(status) {
  const node = document.getElementById("icon").content.firstElementChild.cloneNode(true);
  node.classList.add(status);
  node.setAttribute("aria-label", status);
  node.firstElementChild.setAttribute("href", "#i-" + (shapes[status] ?? "error"));
  return node;
}

const count = (n) => n.toLocaleString("en-US");
const plural = (n, noun) => `${count(n)} ${noun}${n === 1 ? "" : "s"}`;

function formatScore(x) {
  const text = String(+x.toFixed(3));
  // Rounding must not make a near miss read as full marks.
  return text === "1" && x < 1 ? "0.999" : text;
}

function formatTime(ms) {
  if (ms >= 1000) return +(ms / 1000).toPrecision(3) + "s";
  return ms >= 1 ? +ms.toPrecision(3) + "ms" : +(ms * 1000).toPrecision(3) + "µs";
}

function field(label, text, kind = "") {
  return el("div.field." + kind, null, el("h4", null, label), textWithMedia(text ?? ""));
}

const optional = (label, text, kind) => (text ? field(label, text, kind) : null);

function fold(label, open, ...content) {
  return el("details.fold", { open: open && "" }, el("summary", null, label), content);
}

// markWords highlights the words of a search in the text under root that comes from a case.
function markWords(root, words) {
  if (!words.length) return root;
  const literal = (word) => word.replace(/[\\^$.*+?()[\]{}|]/g, "\\$&");
  const pattern = new RegExp(`(${words.toSorted((a, b) => b.length - a.length).map(literal).join("|")})`, "i");
  const walker = document.createTreeWalker(root, NodeFilter.SHOW_TEXT), nodes = [];
  while (walker.nextNode()) nodes.push(walker.currentNode);
  for (const node of nodes) {
    const parent = node.parentElement;
    if (!parent.closest("pre, code, .said, .tag") || parent.closest("mark, .command")) continue;
    const most = 1001, parts = node.data.split(pattern);
    if (parts.length > most) parts.push("", parts.splice(most).join(""));
    if (parts.length > 1) node.replaceWith(...parts.map((part, i) => (i % 2 && part ? el("mark", null, part) : part)));
  }
  return root;
}

// scrollToMarks brings the first highlight of each long text into its box.
function scrollToMarks(root) {
  for (const box of root.querySelectorAll("pre:has(mark)")) {
    box.scrollTop = box.querySelector("mark").offsetTop - box.clientHeight / 2;
  }
}

function command(text) {
  return el("div.command", null, el("pre", null, text), el("button.chip", { "data-copy": "" }, "Copy"));
}

async function copy(button) {
  const source = button.previousElementSibling;
  getSelection().selectAllChildren(source);
  try {
    await navigator.clipboard.writeText(source.textContent);
    button.textContent = "Copied";
  } catch {
    button.textContent = "Selected";
  }
  clearTimeout(button.reset);
  button.reset = setTimeout(() => (button.textContent = "Copy"), 1500);
}
