// The review: one output at a time, with its grade hidden until it has a label.
// The server sends a standing: see review.go.

host.tools = (table) => table.scored && !table.diff && !+served().dataset.refresh && table.agents.map((name, agent) =>
  el("a.chip.to-review", { href: viewerURL("/review", [["section", table.id], ["agent", agent]]) },
    table.agents.length > 1 ? "Review " + name : "Review"));

class Review {
  skipped = [];
  given = []; // what this tab labelled: the output, and its label before and after
  working = Promise.resolve();

  constructor() {
    const actions = {
      r: () => this.give(true), w: () => this.give(false), s: () => this.moveOn(), u: () => this.undo(),
    };
    const button = (kind, label, key) => el("button.chip." + kind,
      { "data-key": key, onclick: () => this.act(actions[key]) }, label, el("kbd", null, key));
    this.right = button("give.pass", "Right", "r");
    this.wrong = button("give.fail", "Wrong", "w");
    this.onward = button("", "Skip", "s");
    this.back = button("", "Undo", "u");
    this.note = el("input", {
      type: "text", placeholder: "Add a note (n)", "aria-label": "Note",
      onchange: () => this.act(() => this.saveNote()),
      onkeydown: (event) => ["Enter", "Escape"].includes(event.key) && !event.isComposing && this.note.blur(),
    });
    this.told = el("p.told", { role: "status" });
    document.querySelector(".judging").append(
      el("div.head", null, this.right, this.wrong, this.onward, this.back, this.note), this.told);
    this.buildScale();

    addEventListener("keydown", (event) => {
      const typing = event.target.matches("input, textarea"), key = event.key.toLowerCase();
      if (typing || event.ctrlKey || event.metaKey || event.altKey || event.repeat) return;
      // On any other control, Enter keeps its usual meaning.
      const onward = key === "enter" && !event.target.matches("a, summary, button:not([aria-pressed=true])");
      const action = onward ? () => this.labelled && this.moveOn() : Object.hasOwn(actions, key) && actions[key];
      if (!action && key !== "n") return;
      event.preventDefault();
      if (action) this.act(action);
      else this.note.focus();
    });
    this.act(() => this.next());
  }

  get labelled() {
    return !!this.standing?.label?.queue;
  }

  // act runs what the reader asked for after what they asked before. If another
  // output has come up meanwhile, they have not seen it, and nothing is done.
  act(action) {
    const seen = this.standing?.at;
    this.working = this.working.then(() => seen === this.standing?.at && action()).catch((error) => {
      this.told.replaceChildren(el("span.warning", null, error.message));
    });
  }

  async next() {
    this.show(await ask(viewerURL("/queue", this.skipped.map((at) => ["skip", at]))));
  }

  async relabel(at, from, to) {
    const standing = await ask(viewerURL("/label"), { version: served().dataset.version, at, from, to })
      .catch((error) => Promise.reject(new Error("Not saved. " + error.message)));
    this.show(standing);
    return standing;
  }

  async give(right) {
    const { at, label: before, output } = this.standing ?? {};
    if (!output) return;
    const note = this.note.value;
    const { label: after, conflict } = await this.relabel(at, before, { right, note, queue: true });
    if (!conflict && after && this.note.value === note) this.note.value = after.note; // with any secret masked
    if (conflict) return;
    if (this.given.at(-1)?.at === at) this.given.at(-1).after = after;
    else this.given.push({ at, before, after });
    this.back.disabled = false;
  }

  async saveNote() {
    if (this.labelled && this.note.value !== this.standing.label.note) await this.give(this.standing.label.right);
  }

  async moveOn() {
    await this.saveNote();
    const { at, output } = this.standing ?? {};
    if (this.labelled && this.note.value !== this.standing.label.note) return; // it met a conflict
    if (output && !this.labelled) this.skipped = [...this.skipped.filter((other) => other !== at), at];
    await this.next();
  }

  async undo() {
    const last = this.given.at(-1);
    if (!last) return;
    await this.relabel(last.at, last.after, last.before);
    this.given.pop();
    this.back.disabled = !this.given.length;
  }

  show(standing) {
    const moved = standing.at !== this.standing?.at, { output, label, conflict } = standing;
    const wasLabelled = this.labelled;
    this.standing = standing;
    if (moved) {
      this.note.value = label?.note ?? "";
      scrollTo(0, Math.min(scrollY, document.querySelector(".sitting").offsetTop));
    } else if (conflict && label && !this.note.value.includes(label.note)) {
      this.note.value = [label.note, this.note.value].filter(Boolean).join("; ");
    }
    for (const control of [this.right, this.wrong, this.onward, this.note]) control.disabled = !output;
    this.right.ariaPressed = this.labelled && label.right;
    this.wrong.ariaPressed = this.labelled && !label.right;
    this.onward.replaceChildren(this.labelled ? "Next" : "Skip", el("kbd", null, this.labelled ? "Enter" : "s"));
    this.onward.classList.toggle("primary", this.labelled);
    this.back.disabled = !this.given.length;
    this.told.replaceChildren(el("span", null, this.account()));
    this.drawScale();
    if (moved) this.drawOutput();
    else if (wasLabelled !== this.labelled) this.timeline.replaceChildren(timelineView(output.rows[0].trials[0]));
  }

  account() {
    const { output, label, conflict, left } = this.standing;
    if (!output) return "Every output has a label.";
    const other = !!conflict && el("span.mark", null, "Not saved: another tab changed this label first");
    if (!this.labelled) {
      return [other, el("span.soft", null, ` Is this output right? ${plural(left, "output")} left in the queue.`)];
    }
    const [trial] = output.rows[0].trials, passed = trial.status === "pass";
    return [
      other || "Saved.", " ",
      el("b.toned." + (passed === label.right ? "none" : "inconclusive"), null,
        `The grader ${passed === label.right ? "agrees" : "disagrees"}: `),
      `it ${passed ? "passed" : "failed"} this, with a score of ${formatScore(trial.score ?? 0)}. `, trial.reason,
    ];
  }

  drawOutput() {
    const { output } = this.standing, box = document.querySelector(".offered");
    box.hidden = !output;
    if (!output) return;
    learnFiles(output);
    const [row] = output.rows, [trial] = row.trials, query = new URLSearchParams(location.search);
    this.timeline = el("div", null, timelineView(trial)); // which gains the blamed step with the grade
    box.replaceChildren(...[
      el("div.head", null, el("b", null, row.name), row.tags?.map((tag) => el("span.tag", null, tag)),
        row.source && el("code.where", null, row.source)),
      questionView(row), field("Output", trial.actual), unreferencedMedia(row, trial), shortenedNote(trial),
      this.timeline, newCaseForm(query.get("section"), row, +query.get("agent"), trial),
    ].flat(2).filter(Boolean));
  }

  buildScale() {
    this.scale = {
      sentence: el("p.sentence"), graded: el("span.point.c4"), gradedText: el("span"),
      first: el("span.band.first", { title: "The first interval of this sitting" }), band: el("span.band"),
      point: el("span.point.c0"), text: el("span"),
    };
    const { sentence, graded, gradedText, first, band, point, text } = this.scale;
    document.querySelector(".standing > div").append(sentence, el("div.scale", null,
      el("span.soft", null, "By the grader"), el("div.rail", null, graded), gradedText,
      el("span.soft", null, "By people"), el("div.rail", null, first, band, point), text,
      el("span"), el("div.ends", null, ["0", "0.5", "1"].map((end) => el("span", null, end)))));
  }

  drawScale() {
    const { score, graded, sentence } = this.standing, { scale } = this;
    const place = (node, from, to) => {
      node.hidden = from == null;
      node.style.left = 100 * from + "%";
      if (to != null) node.style.width = 100 * (to - from) + "%";
    };
    this.firstScore ??= score;
    scale.sentence.textContent = sentence;
    scale.gradedText.textContent = graded.toFixed(3);
    scale.text.textContent = score?.Value.toFixed(3) ?? "–";
    place(scale.graded, graded);
    place(scale.point, score?.Value);
    place(scale.band, score?.Low, score?.High);
    place(scale.first, score && this.firstScore.Low, this.firstScore?.High);
  }
}
