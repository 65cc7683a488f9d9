// What a case shows when it is opened: its input, and a pane for each agent or
// for each of two trials. In the address the panes are "1" or "1,2" by trial, and
// where there are several agents "0:1,1:1" by agent and trial.
//
// The functions share a scene: the table, the row, the words of the search, and
// choose, which shows other panes and then puts the focus on the named control.

function panesKey(table, trials) {
  const key = (trial) => (table.agents.length > 1 ? (trial.agent ?? 0) + ":" : "") + (trial.trial ?? 0);
  return trials.map(key).join(",");
}

const shownTrials = (table, row, words) => table.agents.flatMap((_, agent) => shownTrial(row, agent, words) ?? []);

// firstPanes returns the panes to open a case with, or null if there is no choice.
function firstPanes(table, row, words) {
  const trials = shownTrials(table, row, words);
  return trials.length < row.trials.length ? panesKey(table, trials) : null;
}

function caseView(scene, key) {
  const { table, row, words } = scene, rerun = row.rerun ?? table.rerun?.join(row.name);
  const asked = key?.split(",").map((one) => row.trials.find((trial) => panesKey(table, [trial]) === one));
  const unknown = !!asked?.includes(undefined), panes = !asked || unknown ? shownTrials(table, row, words) : asked;
  const absent = table.agents.filter((_, agent) => !trialsOf(row, agent).length);
  return el("div.stack", null,
    unknown && el("p.warning", { role: "alert" }, `This case has no trial "${key}".`),
    questionView(row),
    el("div.sides.panes", null, panes.map((_, i) => paneView(scene, panes, i))),
    absent.map((name) => el("p.soft", null, `${name} has no trial of this case.`)),
    (row.tags || row.source) && el("div.head", null,
      row.source && el("code.soft", null, row.source), row.tags?.map((tag) => el("span.tag", null, tag))),
    rerun ? el("div", null, el("h4", null, "Rerun"), command(rerun)) : null);
}

function questionView(row) {
  return [
    el("div.sides", null, field("Input", row.input), optional("Expected", row.expected)),
    row.accepted?.map((text) => field("Also accepted", text)),
  ];
}

function diffView(label, before, after, open) {
  const { edits, alike } = wordDiff(shortReferences(before), shortReferences(after));
  const text = el("pre.diff", null, edits.map(([tag, text]) => (tag ? el(tag, null, text) : text)));
  return fold(label, open && alike >= 0.5, text);
}

// The first pane is what the others are compared with, and is itself compared with the second.
function paneView(scene, panes, i) {
  const { table, row, words } = scene, trial = panes[i], agent = trial.agent ?? 0, other = panes[i ? 0 : 1];
  const status = statusOf(table, trial), expected = trial.expected ?? row.expected, actual = trial.actual ?? "";
  const twoTrials = !!other && (other.agent ?? 0) === agent;
  const nameOf = (trial) => (twoTrials ? `trial ${trial.trial ?? 0}` : table.agents[trial.agent ?? 0]);
  const facts = [
    table.scored && completed(trial) && "score " + formatScore(trial.score ?? 0),
    trial.ms != null && formatTime(trial.ms),
    ...(trial.facts ?? []),
  ];
  const differs = i > 0 && answered(other) && ![actual, expected].includes(other.actual ?? "");
  return el("div.side." + status, null,
    el("div.stack", null,
      el("div.head", null,
        table.agents.length > 1 && el("b", null, table.agents[agent]),
        el("span.badge", null, status.toUpperCase()), movement(row, agent),
        el("p.facts", null, facts.map((fact) => fact && el("span", null, fact)))),
      trialChooser(scene, panes, i, twoTrials),
      trial.expected != null && field("Expected", trial.expected),
      answered(trial) && field("Output", actual),
      unreferencedMedia(row, trial),
      optional("Error", trial.error, "alarm"),
      optional("Reason", trial.reason),
      answered(trial) && !!expected && expected !== actual &&
        diffView("Diff from expected", expected, actual, status === "wrong"),
      answered(trial) && differs && diffView("Diff from " + nameOf(other), other.actual ?? "", actual, true),
      shortenedNote(trial)),
    el("div.stack", null,
      timelineView(trial, { words, panes, other, otherName: other && nameOf(other) }),
      host.actions(table, row, trial)));
}

function shortenedNote(trial) {
  return !!trial.clipped &&
    el("p.legend.clipped", null, "Some text of this trial is shortened on this page. The JSON report has all of it.");
}

function trialChooser({ table, row, words, choose }, panes, i, twoTrials) {
  const shown = panes[i], trials = trialsOf(row, shown.agent ?? 0);
  if (trials.length < 2) return null;
  const button = (kind, control, panes, attributes, ...label) => el("button." + kind,
    { "data-control": control, onclick: () => choose(panesKey(table, panes), control), ...attributes }, label);
  const chip = (trial, n) => button("chip", `${i}-${n}`, panes.with(i, trial),
    { "aria-pressed": String(trial === shown) }, icon(statusOf(table, trial)), `Trial ${trial.trial ?? 0}`);

  // The most telling trial to compare with ended another way, or at least went another way.
  const others = trials.filter((trial) => trial !== shown);
  const partner = others.find((trial) => trial.status !== shown.status && completed(trial)) ??
    others.find((trial) => String(trial.digests) !== String(shown.digests)) ?? others[0];
  const alone = shownTrials(table, row, words).map((trial) => (trial.agent === shown.agent ? shown : trial));
  return el("div.trials", null, trials.map(chip), twoTrials
    ? button("link", "compare", alone, null, table.agents.length > 1 ? "Compare agents" : "Show alone")
    : button("link", "compare", [shown, partner], null, "Compare trials"));
}
