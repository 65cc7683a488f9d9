const sections = [...document.querySelectorAll("details.run")];

// An address ends in a section, or in a section and one of its cases.
function follow() {
  const [id, name] = location.hash.slice(1).split("/");
  const section = sections.find((section) => section.id === id);
  if (!section) return;
  section.open = true;
  const table = CaseTable.of(section);
  if (name) table?.reveal(new URLSearchParams("name=" + name).get("name"));
  else section.scrollIntoView();
}

for (const section of sections) {
  if (section.open) CaseTable.of(section);
  section.addEventListener("toggle", () => section.open && CaseTable.of(section));
}
follow();
addEventListener("hashchange", follow);
addEventListener("resize", () => CaseTable.all.forEach((table) => table.fit()));

addEventListener("click", ({ target }) => {
  const link = target.closest("[data-filter], [data-tag]");
  if (link) CaseTable.of(link.closest(".run"))?.jump(link.dataset);
  if (target.matches("[data-copy]")) copy(target);
});

addEventListener("keydown", (event) => {
  if (event.key !== "/" || event.ctrlKey || event.metaKey || event.target.matches("input")) return;
  const boxes = [...document.querySelectorAll(".run[open] .cases")];
  const search = (boxes.find((box) => box.getBoundingClientRect().bottom > 0) ?? boxes.at(-1))?.querySelector("input");
  if (!search) return;
  event.preventDefault();
  search.focus();
});
