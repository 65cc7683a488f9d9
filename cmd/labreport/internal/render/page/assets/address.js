// The address after "#" names a section and a view of its cases, as in
// #TestBot?q=kettle&filter=wrong&case=refund&trial=1. Every value is text.

const viewKeys = ["q", "filter", "agent", "tag", "sort", "page", "case", "trial"];

function readAddress() {
  const [, id, query] = location.hash.match(/^#?([^?]*)\??(.*)$/s), given = new URLSearchParams(query);
  return { id, view: Object.fromEntries(viewKeys.filter((key) => given.has(key)).map((key) => [key, given.get(key)])) };
}

// writeAddress adds a step to the browser's history, or with amend changes the last.
function writeAddress(id, view, amend) {
  const pairs = viewKeys.filter((key) => view[key] != null).map((key) => [key, view[key]]);
  const hash = "#" + id + (pairs.length ? "?" + new URLSearchParams(pairs) : "");
  if (hash === location.hash) return;
  try {
    history[amend ? "replaceState" : "pushState"](null, "", hash);
    history.scrollRestoration = "manual"; // the view says where to look
  } catch {
    // A sandboxed frame refuses to change the address, which is no loss.
  }
}
