// The columns of the table of cases.

function movement(row, agent) {
  const moved = (flags, tone, arrow, word) =>
    (row.flags[agent] & flags) > 0 && el("span.moved." + tone, null, arrow, el("span.word", null, " " + word));
  return [
    moved(flag.broken | flag.lost, "fail", "▼", "regressed"),
    moved(flag.fixed | flag.won, "c0", "▲", "improved"),
  ];
}

// excerpt returns the start of a text or, if a word of the search comes late, the part that holds it.
function excerpt(text, words) {
  const short = shortReferences(text ?? ""), lower = words.length ? short.toLowerCase() : "";
  const at = words.map((word) => lower.indexOf(word)).find((at) => at >= 0);
  return at > 120 ? "…" + short.slice(at - 40, at + 360) : short.slice(0, 400);
}

// columnsOf lists the columns: a label, a class, the content of a cell and, if
// it can be sorted, a name for the address and a key.
function columnsOf(table) {
  const single = table.agents.length === 1;
  const graded = table.rows.some((row) => row.scores?.some((score) => score > 0 && score < 1));
  const score = (row, agent) => (row.scores?.[agent] >= 0 ? row.scores[agent] : undefined);
  const state = (row, agent, trial) =>
    icon(row.flags[agent] & flag.flaky && completed(trial) ? "flaky" : statusOf(table, trial));
  const aside = (label, text, words) =>
    !!text && el("div.aside", null, label && el("i", null, label + " "), el("span.said", null, excerpt(text, words)));

  const output = (row, agent, words) => {
    const trial = shownTrial(row, agent, words);
    if (!trial) return null;
    const text = excerpt(trial.actual ?? trial.error, words);
    return [
      el("div.output", null,
        !single && state(row, agent, trial), movement(row, agent),
        !single && graded && el("span.moved.none", null, formatScore(score(row, agent))),
        el("span.said." + (trial.actual == null ? "fault" : ""), null, text)),
      single && trial.status !== "pass" && aside("expected", trial.expected ?? row.expected, words),
      aside("reason", trial.reason, words),
      aside("error", trial.actual && trial.error, words),
    ];
  };

  const name = {
    label: "Case", kind: "name", sort: "name", key: (row) => row.name,
    cell: (row, words) => [
      el("button.said", { "aria-expanded": "false" }, single && state(row, 0, shownTrial(row, 0, words)), row.name),
      aside(null, row.input, words),
      !single && aside("expected", row.expected, words),
    ],
  };
  if (!single) {
    return [name, ...table.agents.map((label, agent) => ({
      label, kind: "", cell: (row, words) => output(row, agent, words),
      ...(table.scored && { sort: "score." + label, key: (row) => score(row, agent) }),
    }))];
  }
  return [
    name,
    { label: "Output", kind: "", cell: (row, words) => output(row, 0, words) },
    table.scored && {
      label: "Score", kind: "number", sort: "score", key: (row) => score(row, 0),
      cell: (row) => (row.trials.some(completed) ? formatScore(score(row, 0)) : "–"),
    },
    {
      label: "Latency", kind: table.scored ? "number.roomy" : "number", sort: "latency", key: (row) => row.ms,
      cell: (row) => (row.ms == null ? "–" : formatTime(row.ms)),
    },
  ].filter(Boolean);
}

// sortedRows orders rows by a column's name, downwards after a "-". With no such
// column, the rows that most need a look come first.
function sortedRows(rows, columns, sort = "") {
  const column = columns.find((column) => column.sort === sort.replace(/^-/, ""));
  const keys = rows.map(column?.key ?? urgency), sign = column && sort.startsWith("-") ? -1 : 1;
  const collate = new Intl.Collator("en", { numeric: true }).compare;
  const compare = (a, b) => {
    if (a == null || b == null) return (a == null) - (b == null);
    return sign * (typeof a === "string" ? collate(a, b) : a - b);
  };
  return [...rows.keys()].sort((a, b) => compare(keys[a], keys[b])).map((i) => rows[i]);
}
