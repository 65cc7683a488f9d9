const sections = () => [...document.querySelectorAll("details.run")];

// follow makes the page show what its address says and, unless told to stay, scrolls there.
async function follow({ stay } = {}) {
  const { id, view } = readAddress(), named = sections().find((section) => section.id === id);
  document.querySelector(".lost")?.remove();
  if (named) named.open = true;
  else if (id) {
    const name = new URLSearchParams("id=" + id).get("id");
    document.querySelector("main").prepend(el("p.warning.lost", { role: "alert" }, `No run here is named "${name}".`));
    if (!stay) scrollTo(0, 0);
  }
  fitTables();
  const shown = sections().filter((section) => section.open || CaseTable.all.has(section));
  await Promise.all(shown.map((section) => CaseTable.of(section)?.show(section === named ? view : {})));
  if (!named || stay) return;
  if (Object.keys(view).length && CaseTable.of(named)) CaseTable.of(named).reveal();
  else named.scrollIntoView();
}

// fitTables stacks the cells of each table that is too wide for its box, so that no figure is cut.
function fitTables() {
  const tables = [...document.querySelectorAll("table.stacks")];
  for (const table of tables) table.classList.remove("stacked");
  const tooWide = tables.filter(({ parentNode: box }) => innerWidth <= 760 || box.scrollWidth > box.clientWidth);
  for (const table of tooWide) table.classList.add("stacked");
}

function onClick({ target }) {
  const figure = target.closest("[data-filter], [data-tag]");
  if (figure) CaseTable.of(figure.closest(".run"))?.jump(figure.dataset);
  if (target.matches("[data-copy]")) copy(target);
  // A link to where the page already is changes no address, and so fires no event.
  if (target.closest("a[href^='#']")?.hash === location.hash) follow();
}

function onSlash(event) {
  if (event.key !== "/" || event.ctrlKey || event.metaKey || event.target.matches("input, textarea")) return;
  const boxes = [...document.querySelectorAll(".run[open] .cases")];
  const box = boxes.find((box) => box.getBoundingClientRect().bottom > 0) ?? boxes.at(-1);
  if (!box) return;
  event.preventDefault();
  box.querySelector("input")?.focus();
}

function start() {
  if (location.hash) history.scrollRestoration = "manual";
  addEventListener("popstate", () => follow());
  addEventListener("resize", () => {
    fitTables();
    CaseTable.all.forEach((table) => table.fit());
  });
  addEventListener("click", onClick);
  addEventListener("keydown", onSlash);
  addEventListener("toggle", ({ target }) => {
    if (target.matches(".run[open]") && !CaseTable.all.has(target)) CaseTable.of(target)?.show({});
    if (target.querySelector("table.stacks")) fitTables();
  }, true);
  follow();
  host.start();
}
