// The table of cases. It keeps all rows as data and draws one page of them, so
// its cost on screen does not depend on the size of the run. All that it shows
// follows from its view, which is what the address holds.

const pageSize = 25;

class CaseTable {
  static all = new Map();

  // of returns the table of a section, if it has cases, and builds it on first use.
  static of(section) {
    if (this.all.has(section)) return this.all.get(section);
    const data = document.querySelector(`[data-cases="${CSS.escape(section.id)}"]`);
    if (data) this.all.set(section, new CaseTable(section, { id: section.id, ...JSON.parse(data.textContent) }));
    return this.all.get(section);
  }

  view = {};
  rows = []; // those that the view selects, in its order
  page = 0;

  constructor(section, table) {
    this.table = table;
    this.columns = columnsOf(table);
    this.filters = filtersOf(table);
    this.buildTools();
    this.heads = this.columns.map((column) => el("th." + column.kind, { scope: "col" },
      column.sort ? el("button", { onclick: () => this.sortBy(column.sort) }, column.label) : column.label));
    this.notice = el("p.warning", { role: "alert", hidden: "" });
    this.body = el("tbody", { onkeydown: (event) => this.key(event) });
    this.status = el("span", { role: "status" });
    this.previous = el("button.chip", { onclick: () => this.turn(-1, 0) }, "Previous");
    this.next = el("button.chip", { onclick: () => this.turn(1, 0) }, "Next");
    this.root = section.querySelector(".cases");
    this.parts = [
      el("div.tools", null,
        el("h3", null, "Cases"), [...this.chips.values()], this.tag, this.agent, this.search, host.tools(table)),
      this.notice,
      el("table", null, el("thead", null, el("tr", null, this.heads)), this.body),
      el("div.pager", null, this.status, this.previous, this.next),
    ];
  }

  buildTools() {
    const { rows, agents, diff, scored } = this.table;
    const always = diff ? 0 : scored ? flag.wrong | flag.errored : flag.errored;
    const present = rows.reduce((flags, row) => flags | anyFlags(row), always);
    const names = ["all", ...[...this.filters.keys()].filter((name) => this.filters.get(name) & present)];
    this.chips = new Map(names.map((name) => [name, el("button.chip",
      { "data-name": name, onclick: () => this.select({ filter: name === "all" ? null : name }) },
      name[0].toUpperCase() + name.slice(1).replaceAll("-", " "), el("b"))]));
    this.tag = el("button.chip",
      { "aria-pressed": "true", title: "Show all tags", hidden: "", onclick: () => this.select({ tag: null }) });
    this.agent = el("select", {
      "aria-label": "Agent that the filters apply to", hidden: (agents.length < 2 || !!diff) && "",
      onchange: () => this.select({ agent: this.agent.value || null }),
    }, el("option", { value: "" }, "Any agent"), agents.map((name) => el("option", { value: name }, name)));
    this.search = el("input", {
      type: "search", placeholder: "Search cases", "aria-label": "Search cases",
      oninput: () => {
        // One search is one step back, however many keys it took.
        this.select({ q: this.search.value || null }, this.typing);
        this.typing = true;
      },
      onkeydown: async (event) => {
        if (event.isComposing || !["ArrowDown", "Enter"].includes(event.key)) return;
        event.preventDefault();
        await this.drawing;
        this.focus(0);
      },
    });
  }

  // go shows a view that the reader chose, and puts it into the address.
  go(view, amend) {
    writeAddress(this.table.id, view, amend);
    return this.show(view);
  }

  // select changes which cases are listed, and so starts from the top of the list.
  select(change, amend) {
    return this.go({ ...this.view, page: null, case: null, trial: null, ...change }, amend);
  }

  show(view) {
    this.view = view;
    this.typing = false;
    this.drawing = this.draw(view).catch((error) => view === this.view && this.say(error.message));
    return this.drawing;
  }

  // say shows a notice, or none. The table joins the page when it first has something to say or show.
  say(text) {
    if (!this.notice.isConnected) this.root.replaceChildren(...this.parts);
    this.notice.textContent = text;
    this.notice.hidden = !text;
  }

  // The viewer answers in any order, so after each wait a newer view may have taken over.
  async draw(view) {
    if (this.search.value !== (view.q ?? "")) this.search.value = view.q ?? "";
    const words = (view.q ?? "").toLowerCase().split(/\s+/).filter(Boolean);
    if (this.searched?.words !== words.join(" ")) {
      const hits = words.length ? await host.search(this.table, words) : null;
      if (view !== this.view) return;
      this.searched = { words: words.join(" "), hits };
    }
    this.list(view);

    const at = view.case == null ? -1 : this.rows.findIndex((row) => row.name === view.case);
    const unlisted = view.case != null && at < 0;
    if (unlisted && this.table.rows.some((row) => row.name === view.case)) {
      // An address from another report may filter out the very case that it names.
      return this.go({ case: view.case, trial: view.trial }, true);
    }
    const asked = at >= 0 ? Math.floor(at / pageSize) : (parseInt(view.page) || 1) - 1;
    const page = Math.max(0, Math.min(asked, Math.ceil(this.rows.length / pageSize) - 1));
    const rows = this.rows.slice(page * pageSize, (page + 1) * pageSize);
    await host.fill(this.table, rows);
    if (view !== this.view) return;

    const where = this.table.diff ? "No case whose score moved is" : "No case of this run is";
    this.say(unlisted ? `${where} named "${view.case}".` : "");
    this.page = page;
    this.words = words;
    this.body.replaceChildren(...rows.flatMap((row) => this.lines(row, row === this.rows[at])));
    this.drawPager(rows.length);
    this.fit();
    scrollToMarks(this.body);
  }

  // list works out the rows of a view, and the count on each filter.
  list({ filter, agent, tag, sort }) {
    if (this.sorted?.by !== (sort ?? "")) {
      this.sorted = { by: sort ?? "", rows: sortedRows(this.table.rows, this.columns, sort ?? "") };
    }
    const { hits } = this.searched, side = this.table.agents.indexOf(agent);
    const found = this.sorted.rows.filter((row) => (!tag || row.tags?.includes(tag)) && (!hits || hits.has(row)));
    const keep = (name) => {
      const bits = this.filters.get(name);
      return bits ? found.filter((row) => (side < 0 ? anyFlags(row) : row.flags[side]) & bits) : found;
    };
    this.rows = keep(filter);
    for (const [name, chip] of this.chips) {
      chip.lastChild.textContent = count(keep(name).length);
      chip.ariaPressed = name === (this.filters.has(filter) ? filter : "all");
    }
    this.tag.hidden = !tag;
    this.tag.textContent = tag + " ×";
    this.agent.value = side < 0 ? "" : agent;
    this.columns.forEach((column, i) => {
      const sorted = column.sort && sort?.replace(/^-/, "") === column.sort;
      this.heads[i].ariaSort = !sorted ? null : sort.startsWith("-") ? "descending" : "ascending";
    });
  }

  lines(row, open) {
    const cells = this.columns.map((column) =>
      el("td." + column.kind, { "data-label": column.label }, column.cell(row, this.words)));
    const line = markWords(el("tr.row", { onclick: () => this.toggle(row, open) }, cells), this.words);
    line.querySelector("button").ariaExpanded = open;
    if (!open) return [line];
    const choose = async (trial, control) => {
      await this.go({ ...this.view, trial });
      (this.body.querySelector(`[data-control="${control}"]`) ?? this.body.querySelector("[aria-expanded=true]"))
        ?.focus({ preventScroll: true });
    };
    const opened = caseView({ table: this.table, row, words: this.words, choose }, this.view.trial);
    return [line, el("tr.opened", null, el("td", null, markWords(opened, this.words)))];
  }

  drawPager(shown) {
    const first = this.page * pageSize, all = this.rows.length;
    const range = `${count(first + 1)}–${count(first + shown)} of ${count(all)}`;
    this.status.textContent = shown ? range : "No case matches.";
    this.previous.disabled = first === 0;
    this.next.disabled = first + pageSize >= all;
    this.previous.hidden = this.next.hidden = all <= pageSize;
  }

  // fit suits the table to the window. Outputs that would be too narrow side by
  // side go under their case, and an opened case spans the columns that show.
  fit() {
    const agents = this.table.agents.length, narrowest = 200;
    this.root.classList.toggle("crowded", agents > 1 && this.root.offsetWidth / (agents + 1) < narrowest);
    const visible = this.heads.filter((head) => head.offsetWidth > 0).length;
    for (const cell of this.body.querySelectorAll(".opened > td")) cell.colSpan = visible || this.heads.length;
  }

  // focus moves to a row of the page, counted from its end if negative.
  focus(i) {
    const line = [...this.body.querySelectorAll(".row")].at(i);
    line?.querySelector("button").focus({ preventScroll: true });
    line?.scrollIntoView({ block: "nearest" });
  }

  // reveal scrolls to as much of the opened case as fits under its row, or else to the table.
  reveal() {
    const opened = this.body.querySelector(".opened");
    if (!opened) return this.root.scrollIntoView();
    opened.scrollIntoView({ block: "nearest" });
    this.focus([...this.body.children].indexOf(opened) - 1);
  }

  // jump shows exactly the cases that a figure elsewhere in the section counts.
  async jump({ filter, agent, tag, slowest }) {
    await this.go({
      filter: filter || null, tag: tag || null, sort: slowest != null ? "-latency" : null,
      agent: this.agent.hidden ? null : this.table.agents[agent],
    });
    this.reveal();
    this.focus(0);
  }

  // sortBy steps through upwards, downwards and unsorted.
  sortBy(name) {
    const { sort } = this.view;
    this.select({ sort: sort === name ? "-" + name : sort === "-" + name ? null : name });
  }

  pageKey = (page) => (page > 0 ? String(page + 1) : null);

  async turn(by, row) {
    await this.select({ page: this.pageKey(this.page + by) });
    if (row === 0) this.reveal();
    this.focus(row);
  }

  async toggle(row, open) {
    if (open) {
      await this.select({ page: this.pageKey(this.page) });
      this.focus(this.rows.indexOf(row) % pageSize);
    } else {
      await this.select({ case: row.name, trial: firstPanes(this.table, row, this.words) });
      this.reveal();
    }
  }

  key(event) {
    if (event.ctrlKey || event.metaKey || event.altKey || event.target.matches("input, textarea")) return;
    const here = event.target.closest("tr"), line = here.matches(".opened") ? here.previousSibling : here;
    if (event.key === "Escape") this.body.querySelector("[aria-expanded=true]")?.click();
    const step = { j: 1, k: -1, ...(line === here && { ArrowDown: 1, ArrowUp: -1 }) }[event.key];
    if (!step) return;
    event.preventDefault();
    const lines = [...this.body.querySelectorAll(".row")], to = lines.indexOf(line) + step;
    if (lines[to]) this.focus(to);
    else if (step > 0 && !this.next.disabled) this.turn(1, 0);
    else if (step < 0 && !this.previous.disabled) this.turn(-1, -1);
    else if (step < 0) this.search.focus();
  }
}
