// What a served page asks of the viewer.

// viewerURL adds to the query of the page's own address, which names its saved run.
function viewerURL(path, more = []) {
  return path + "?" + new URLSearchParams([...new URLSearchParams(location.search), ...more]);
}

// request fetches a URL, posting body if there is one. It throws an error that can be shown.
async function request(url, body, signal) {
  const post = { method: "POST", headers: { "Content-Type": "application/json" }, body: JSON.stringify(body) };
  const reply = await fetch(url, { signal, ...(body && post) }).catch(() => {
    throw new Error("The viewer does not answer. Is labreport view still running?");
  });
  if (!reply.ok) throw new Error(await reply.text());
  return reply;
}

const ask = async (url, body) => (await request(url, body)).json();

function learnFiles({ media }) {
  for (const file of media) {
    mediaFiles.set(file.sha256, { ...file, url: viewerURL("/file", [["sha256", file.sha256]]) });
  }
}

host.fill = async (table, rows) => {
  const wanted = rows.filter((row) => !row.trials);
  if (!wanted.length) return;
  const reply = await ask(viewerURL("/rows", [["section", table.id], ...wanted.map((row) => ["name", row.name])]));
  learnFiles(reply);
  for (const row of wanted) {
    const whole = reply.rows.find((other) => other.name === row.name);
    if (!whole) throw new Error("The saved run has changed since this page was opened: reload it.");
    Object.assign(row, whole);
  }
};

host.search = async (table, words) => {
  // A search that the next key has outdated should not keep the server busy.
  table.searching?.abort();
  const { signal } = (table.searching = new AbortController());
  const url = viewerURL("/search", [["section", table.id], ["q", words.join(" ")]]);
  const names = new Set(await (await request(url, null, signal)).json());
  return new Set(table.rows.filter((row) => names.has(row.name)));
};

const served = () => document.querySelector(".served");

// refresh keeps the list, and a run that is under way, up to date.
async function refresh() {
  const wait = +served().dataset.refresh, began = performance.now();
  if (!wait) return;
  // Drawing afresh would take away what the reader is looking at or typing.
  const busy = () => !!document.querySelector(".opened, .cases :is(input, select):focus");
  let state = "";
  try {
    if (!busy() && !document.hidden) {
      const reply = await request(viewerURL(location.pathname, [["unless", served().dataset.version]]));
      const html = await reply.text();
      if (html && !busy()) await replacePage(new DOMParser().parseFromString(html, "text/html"));
    }
    if (busy() && +served().dataset.refresh) state = "Paused while you read a case or search.";
  } catch (error) {
    state = error.message;
  }
  document.querySelector(".chrome .state").textContent = state;
  // A large run takes long to read, and should leave the machine to its tests.
  setTimeout(refresh, Math.max(wait, 3 * (performance.now() - began)));
}

// replacePage shows a newer copy of the page, with the reader's folds and place kept.
async function replacePage(copy) {
  const focused = [...document.querySelectorAll("a, button, input")].indexOf(document.activeElement);
  for (const old of sections()) {
    const section = copy.getElementById(old.id);
    if (!section) continue;
    section.open = old.open;
    // The old table stands in until the new one has its rows.
    section.querySelector(".cases")?.replaceChildren(...old.querySelector(".cases")?.children ?? []);
  }
  CaseTable.all.clear();
  document.title = copy.title;
  served().replaceWith(copy.querySelector(".served"));
  prepareList();
  await follow({ stay: true });
  document.querySelectorAll("a, button, input")[focused]?.focus({ preventScroll: true });
}

host.start = () => {
  prepareList();
  if (document.querySelector(".review")) new Review();
  setTimeout(refresh, +served().dataset.refresh);
};
