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
  for (const child of children.flat(2)) {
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
}
