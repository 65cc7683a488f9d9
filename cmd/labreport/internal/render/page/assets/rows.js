// The rows of a table as data: see rows.go for their fields.

// What a page does differently when the viewer serves it. In a file, every row is whole.
const host = {
  // fill gives rows their texts and trials.
  fill: async () => {},
  // search returns the set of rows that hold every word.
  search: async (table, words) =>
    new Set(table.rows.filter((row) => words.every((word) => searchText(row).includes(word)))),
  // actions returns further controls for one trial of an opened case.
  actions: () => null,
  // tools returns further controls for a table.
  tools: () => null,
  start: () => {},
};

// The bits of a row's flags, as in package outline.
const flag = { wrong: 1, errored: 2, flaky: 4, broken: 8, fixed: 16, lost: 32, won: 64, differs: 128 };

// filtersOf names the flags that a table can be filtered by, as figures.go does.
function filtersOf(table) {
  const moved = table.agents.length > 1 && !table.diff
    ? { regressed: flag.lost, improved: flag.won,
      "regressed-from-baseline": flag.broken, "improved-from-baseline": flag.fixed }
    : { regressed: flag.broken, improved: flag.fixed };
  return new Map(Object.entries({
    wrong: flag.wrong, errored: flag.errored, flaky: flag.flaky, ...moved, differs: flag.differs,
  }));
}

const anyFlags = (row) => row.flags.reduce((a, b) => a | b);

function urgency(row) {
  const flags = anyFlags(row);
  return flags & (flag.broken | flag.lost) ? 0 : flags & flag.errored ? 1 : flags & flag.wrong ? 2 : 3;
}

const completed = (trial) => trial.status === "pass" || trial.status === "wrong";
const answered = (trial) => completed(trial) || trial.actual != null || trial.ms != null;

// A trial that nothing scored has not passed anything.
const statusOf = (table, trial) => (trial.status === "pass" && !table.scored ? "answered" : trial.status);

const trialsOf = (row, agent) => row.trials.filter((trial) => (trial.agent ?? 0) === agent);

// textIn joins every string in a value, in lower case.
function textIn(value) {
  if (typeof value === "string") return value.toLowerCase();
  return value && typeof value === "object" ? Object.values(value).map(textIn).join("\n") : "";
}

const sharedText = (row) => textIn([row.name, row.input, row.expected, row.accepted, row.source, row.tags]);
const trialText = (trial) => textIn([trial.expected, trial.actual, trial.reason, trial.error, trial.steps]);
const searchText = (row) => (row.text ??= [sharedText(row), ...row.trials.map(trialText)].join("\n"));

// shownTrial picks the trial of an agent that holds most words of a search, and
// among those the one that most needs a look.
function shownTrial(row, agent, words) {
  const rank = (trial) => {
    const text = words.length ? trialText(trial) : "";
    const need = !completed(trial) ? 2 : trial.status === "wrong" ? 1 : 0;
    return 3 * words.filter((word) => text.includes(word)).length + need;
  };
  const trials = trialsOf(row, agent), ranks = trials.map(rank);
  return trials[ranks.indexOf(ranks.reduce((a, b) => Math.max(a, b), 0))];
}
