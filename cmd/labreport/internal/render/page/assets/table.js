// The table of cases. It keeps all rows as data and draws one page of them, so
// its cost on screen does not depend on the size of the run.

const pageSize = 25;

// The bits of a row's flags, as in rows.go.
const flag = { wrong: 1, errored: 2, flaky: 4, broken: 8, fixed: 16, lost: 32, won: 64, differs: 128 };
flag.regressed = flag.broken | flag.lost;
flag.improved = flag.fixed | flag.won;
const filters = ["wrong", "errored", "flaky", "regressed", "improved", "differs"];

const completed = (call) => call.status === "pass" || call.status === "wrong";
const answered = (call) => completed(call) || call.actual != null || call.ms != null;
const mean = (values) => (values.length ? values.reduce((a, b) => a + b) / values.length : undefined);

// A call that nothing scored has not passed anything.
const statusOf = (table, call) => (call.status === "pass" && !table.scored ? "answered" : call.status);

function movement(table, row, agent) {
  const flags = row.flags[agent];
  return [
    (flags & flag.regressed) > 0 && el("span.moved.fail", null, "▼", el("span.word", null, " regressed")),
    (flags & flag.improved) > 0 && el("span.moved.c0", null, "▲", el("span.word", null, " improved")),
  ];
}

// prepare sorts a row's calls by agent, and picks for each the call that most
// needs a look.
function prepare(table, row, index) {
  row.index = index;
  row.any = row.flags.reduce((a, b) => a | b);
  row.sides = table.agents.map((_, agent) => {
    const calls = table.agents.length > 1 ? row.calls.filter((call) => (call.agent ?? 0) === agent) : row.calls;
    return { calls, shown: calls.find((call) => !completed(call)) ?? calls.find((call) => call.status === "wrong") ?? calls[0] };
  });
}

function urgency(row) {
  return row.any & flag.regressed ? 0 : row.any & flag.errored ? 1 : row.any & flag.wrong ? 2 : 3;
}

function searchText(row) {
  const texts = (value) => (typeof value === "string" ? value : value && typeof value === "object" ? Object.values(value).map(texts).join("\n") : "");
  return (row.text ??= texts([row.name, row.input, row.expected, row.accepted, row.source, row.tags,
    row.calls.map((call) => [call.actual, call.reason, call.error, call.turns, call.tool_calls, call.documents])]).toLowerCase());
}

// columnsOf lists the columns: a label, a class, a key to sort by and the content of a cell.
function columnsOf(table) {
  const brief = (text) => (text ?? "").slice(0, 200);
  const text = (label, kind, key) => ({ label, kind, key, cell: (row) => brief(key(row)) });
  const output = (row, agent) => row.sides[agent].shown?.actual ?? row.sides[agent].shown?.error;
  const outputCell = (row, agent) => el("span." + (row.sides[agent].shown?.actual == null ? "fault" : ""), null, brief(output(row, agent)));
  const score = (row, agent) => row.scores?.[agent] ?? mean(row.sides[agent].calls.map((call) => call.score ?? 0));
  const state = (row, agent) => {
    const { shown } = row.sides[agent];
    return shown && icon(row.flags[agent] & flag.flaky && completed(shown) ? "flaky" : statusOf(table, shown));
  };
  const has = (key) => table.rows.some(key);
  const single = table.agents.length === 1;

  const columns = [{
    label: "Case", kind: "name", key: (row) => row.name,
    cell: (row) => el("button", { "aria-expanded": "false" }, single && state(row, 0), row.name),
  }];
  if (table.agents.length <= 3) {
    columns.push(text("Input", "aside.roomy", (row) => row.input));
    if (has((row) => row.expected)) columns.push(text("Expected", "aside.roomy", (row) => row.expected));
  }
  if (!single) {
    return columns.concat(table.agents.map((label, agent) => ({
      label, kind: "", key: (row) => (table.scored ? score(row, agent) : output(row, agent)),
      cell: (row) => [state(row, agent), movement(table, row, agent),
        table.graded && row.sides[agent].shown && el("span.moved.none", null, formatScore(score(row, agent))), outputCell(row, agent)],
    })));
  }
  const latency = (row) => mean(row.calls.map((call) => call.ms).filter((ms) => ms != null));
  const reason = ({ sides: [{ shown }] }) => shown.reason ?? (shown.actual && shown.error);
  columns.push({ label: "Output", kind: "", key: (row) => output(row, 0), cell: (row) => [movement(table, row, 0), outputCell(row, 0)] });
  if (has(reason)) columns.push(text("Reason", "aside.roomy", reason));
  if (table.scored) {
    columns.push({ label: "Score", kind: "number", key: (row) => score(row, 0), cell: (row) => (row.calls.some(completed) ? formatScore(score(row, 0)) : "–") });
  }
  columns.push({ label: "Latency", kind: table.scored ? "number.roomy" : "number", key: latency, cell: (row) => (latency(row) == null ? "–" : formatTime(latency(row))) });
  return columns;
}

class CaseTable {
  static all = new Map();

  // of returns the table of a section, and builds it on first use.
  static of(section) {
    const source = document.getElementById(section.id + "-cases");
    if (source && !this.all.has(section)) this.all.set(section, new CaseTable(section, JSON.parse(source.textContent)));
    return this.all.get(section);
  }

  view = { filter: "", agent: "", tag: "", search: "" };
  page = 0;

  constructor(section, table) {
    this.section = section;
    this.table = table;
    table.rows.forEach((row, index) => prepare(table, row, index));
    this.sorted = this.worstFirst = table.rows.toSorted((a, b) => urgency(a) - urgency(b));
    this.columns = columnsOf(table);

    const present = table.rows.reduce((flags, row) => flags | row.any, 0);
    const always = table.diff ? 0 : table.scored ? flag.wrong | flag.errored : flag.errored;
    this.chips = ["", ...filters.filter((name) => flag[name] & (present | always))].map((filter) => ({
      filter,
      node: el("button.chip", { "data-name": filter || "all", onclick: () => this.show({ filter }) },
        filter ? filter[0].toUpperCase() + filter.slice(1) : "All", el("b")),
    }));
    this.tag = el("button.chip", { "aria-pressed": "true", title: "Show all tags", onclick: () => this.show({ tag: "" }) });
    this.agent = el("select", { "aria-label": "Agent that the filters apply to", onchange: () => this.show({ agent: this.agent.value }) },
      el("option", { value: "" }, "Any agent"), table.agents.map((name, i) => el("option", { value: i }, name)));
    this.agent.hidden = table.agents.length < 2 || !!table.diff;
    this.search = el("input", { type: "search", placeholder: "Search cases", "aria-label": "Search cases", oninput: () => this.show({ search: this.search.value }) });
    this.heads = this.columns.map((column, i) => el("th." + column.kind, { scope: "col" }, el("button", { onclick: () => this.sort(i) }, column.label)));
    this.body = el("tbody", { onkeydown: (event) => this.key(event) });
    this.status = el("span", { role: "status" });
    this.previous = el("button.chip", { onclick: () => this.turn(-1) }, "Previous");
    this.next = el("button.chip", { onclick: () => this.turn(1) }, "Next");

    this.root = section.querySelector(".cases");
    this.root.replaceChildren(el("div.tools", null, el("h3", null, "Cases"), this.chips.map((chip) => chip.node), this.tag, this.agent, this.search),
      el("table", null, el("thead", null, el("tr", null, this.heads)), this.body),
      el("div.pager", null, this.status, this.previous, this.next));
    if (table.clipped) {
      this.root.append(el("p.legend", null, `The text of ${count(table.clipped)} calls is shortened on this page, and search sees only what is kept. The JSON report has all of it.`));
    }
    this.show({});
  }

  // show changes part of the view, and goes to its first page.
  show(change) {
    const { filter, agent, tag, search } = Object.assign(this.view, change);
    const words = search.toLowerCase().split(/\s+/).filter(Boolean);
    const found = this.sorted.filter((row) => (!tag || row.tags?.includes(tag)) && words.every((word) => searchText(row).includes(word)));
    const keep = (name) => (name ? found.filter((row) => (agent === "" ? row.any : row.flags[agent]) & flag[name]) : found);
    this.rows = keep(filter);
    for (const chip of this.chips) {
      chip.node.lastChild.textContent = count(keep(chip.filter).length);
      chip.node.setAttribute("aria-pressed", chip.filter === filter || (flag[chip.filter] & flag[filter]) > 0);
    }
    this.tag.hidden = !tag;
    this.tag.textContent = tag + " ×";
    this.agent.value = agent;
    if (this.search.value !== search) this.search.value = search;
    this.draw(0);
  }

  // jump shows exactly the cases that a figure elsewhere in the section counts.
  jump({ filter = "", agent = "", tag = "", slowest }) {
    const latency = this.columns.findIndex((column) => column.label === "Latency");
    if (slowest != null && latency >= 0) this.sort(latency, "descending");
    this.show({ filter, agent, tag, search: "" });
    this.root.scrollIntoView();
    this.body.querySelector("button")?.focus({ preventScroll: true });
  }

  // With no order given, sort steps through ascending, descending and unsorted.
  sort(index, order = { null: "ascending", ascending: "descending" }[this.heads[index].getAttribute("aria-sort")]) {
    this.heads.forEach((head) => head.removeAttribute("aria-sort"));
    this.sorted = this.worstFirst;
    if (order) {
      this.heads[index].setAttribute("aria-sort", order);
      const keys = this.table.rows.map(this.columns[index].key), sign = order === "ascending" ? 1 : -1;
      const collate = new Intl.Collator("en", { numeric: true }).compare;
      const compare = (a, b) => (a == null || b == null ? (a == null) - (b == null) : sign * (typeof a === "string" ? collate(a, b) : a - b));
      this.sorted = this.table.rows.toSorted((a, b) => compare(keys[a.index], keys[b.index]));
    }
    this.show({});
  }

  draw(page) {
    this.page = page;
    const first = page * pageSize, rows = this.rows.slice(first, first + pageSize);
    this.body.replaceChildren(...rows.map((row) => {
      const line = el("tr.row", { onclick: () => this.toggle(line, row) }, this.columns.map((column) => el("td." + column.kind, null, column.cell(row))));
      return line;
    }));
    this.status.textContent = rows.length ? `${count(first + 1)}–${count(first + rows.length)} of ${count(this.rows.length)}` : "No case matches.";
    this.previous.disabled = page === 0;
    this.next.disabled = first + pageSize >= this.rows.length;
    this.previous.hidden = this.next.hidden = this.rows.length <= pageSize;
  }

  turn(by) {
    this.draw(this.page + by);
    this.root.scrollIntoView();
    this.body.querySelector("button").focus({ preventScroll: true });
  }

  toggle(line, row) {
    const button = line.querySelector("button"), open = button.ariaExpanded !== "true";
    button.ariaExpanded = open;
    if (open) line.after(el("tr.opened", null, el("td", null, caseView(this.table, row))));
    else line.nextSibling.remove();
    this.fit();
    button.focus({ preventScroll: true });
    // A sandboxed viewer refuses to change the address, which is no loss.
    try { history.replaceState(null, "", "#" + this.section.id + (open ? "/" + encodeURIComponent(row.name) : "")); } catch {}
  }

  // fit makes opened cases span the columns that the window has room for.
  fit() {
    const visible = this.heads.filter((head) => head.offsetWidth > 0).length;
    for (const cell of this.body.querySelectorAll(".opened > td")) cell.colSpan = visible || this.heads.length;
  }

  reveal(name) {
    this.jump({});
    const at = this.rows.findIndex((row) => row.name === name);
    if (at < 0) return;
    this.draw(Math.floor(at / pageSize));
    const line = this.body.children[at % pageSize];
    this.toggle(line, this.rows[at]);
    line.scrollIntoView();
  }

  key(event) {
    if (event.ctrlKey || event.metaKey || event.altKey) return;
    const here = event.target.closest("tr"), line = here.matches(".opened") ? here.previousSibling : here;
    const step = { j: 1, k: -1, ...(line === here && { ArrowDown: 1, ArrowUp: -1 }) }[event.key];
    if (event.key === "Escape" && line.querySelector("[aria-expanded=true]")) line.click();
    if (!step) return;
    event.preventDefault();
    const lines = [...this.body.querySelectorAll(".row")];
    lines[lines.indexOf(line) + step]?.querySelector("button").focus();
  }
}
