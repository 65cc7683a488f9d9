// What a case shows when it is opened.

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
  return el("div." + kind, null, el("h4", null, label), el("pre", null, text ?? ""));
}

const optional = (label, text, kind) => (text ? field(label, text, kind) : null);

function fold(label, open, ...content) {
  return el("details.fold", { open: open && "" }, el("summary", null, label), content);
}

function diffView(label, before, after, open) {
  const { edits, alike } = wordDiff(before, after);
  const text = el("pre.diff", null, edits.map(([tag, text]) => (tag ? el(tag, null, text) : text)));
  return fold(label, open && alike >= 0.5, text);
}

function steps(label, items, open, describe) {
  return items && fold(`${label} (${count(items.length)})`, open, items.map(describe));
}

function traceView(call) {
  return [
    steps("Transcript", call.turns, true, (turn, i) => {
      const wrong = call.wrong_turn === i + 1;
      return el("div.step." + (wrong ? "wrong" : ""), null,
        el("b", null, `Turn ${i + 1}`, wrong && " went wrong"),
        field("User", turn.user),
        (turn.agent !== "" || !turn.error) && field("Agent", turn.agent),
        optional("Error", turn.error, "alarm"));
    }),
    steps("Tool calls", call.tool_calls, call.tool_calls?.length <= 8, (tool, i) =>
      el("div.step", null,
        el("b", null, `${i + 1}. `, el("code", null, tool.name)),
        optional("Arguments", tool.arguments), optional("Result", tool.result), optional("Error", tool.error, "alarm"))),
    steps("Retrieved documents", call.documents, false, (doc, i) =>
      el("div.step", null, el("b", null, `${i + 1}. ${doc.id}`), doc.text ? el("pre", null, doc.text) : null)),
  ];
}

// sideView shows one agent's calls for a case, one trial at a time.
function sideView(table, row, agent) {
  const side = row.sides[agent], several = table.agents.length > 1;
  const name = several && el("b", null, table.agents[agent]);
  const box = el("div");
  if (!side.calls.length) {
    box.className = "side none";
    box.append(el("div.head", null, name, el("span.soft", null, "was not called for this case")));
    return box;
  }

  const show = (call) => {
    const status = statusOf(table, call), expected = call.expected ?? row.expected;
    const reference = row.sides[table.reference]?.shown, actual = call.actual ?? "";
    const facts = [
      table.scored && completed(call) && "score " + formatScore(call.score ?? 0),
      call.ms != null && formatTime(call.ms),
      ...(call.facts ?? []),
    ];
    const trial = (other) => el("button.chip",
      { "aria-pressed": String(other === call), onclick: () => (show(other), box.querySelector("[aria-pressed=true]").focus()) },
      icon(statusOf(table, other)), `Trial ${other.trial ?? 0}`);
    box.className = "side " + status;
    box.replaceChildren(el("div.stack", null,
      el("div.head", null, name, el("span.badge", null, status.toUpperCase()), movement(table, row, agent)),
      el("p.facts", null, facts.map((fact) => fact && el("span", null, fact))),
      side.calls.length > 1 && el("div.trials", null, side.calls.map(trial)),
      call.expected != null && field("Expected", call.expected),
      answered(call) && field("Output", actual),
      optional("Error", call.error, "alarm"),
      optional("Reason", call.reason),
      answered(call) && !!expected && expected !== actual && diffView("Diff from expected", expected, actual, status === "wrong"),
      answered(call) && agent !== table.reference && !!reference && answered(reference) &&
        ![actual, expected].includes(reference.actual ?? "") &&
        diffView("Diff from " + table.agents[table.reference], reference.actual ?? "", actual, true),
      traceView(call)));
  };
  show(side.shown);
  return box;
}

function caseView(table, row) {
  const rerun = row.rerun ?? table.rerun?.join(row.name);
  return el("div.stack", null,
    el("div.head", null, el("b", null, row.name), (row.tags ?? []).map((tag) => el("span.tag", null, tag)),
      row.source ? el("code.where", null, row.source) : null),
    el("div.sides", null, field("Input", row.input), optional("Expected", row.expected)),
    (row.accepted ?? []).map((text) => field("Also accepted", text)),
    el("div.sides", null, table.agents.map((_, agent) => sideView(table, row, agent))),
    rerun ? el("div", null, el("h4", null, "Rerun"), command(rerun)) : null);
}
