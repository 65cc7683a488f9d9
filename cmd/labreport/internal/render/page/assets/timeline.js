// A trial's steps, as a tree with a bar for each: see package steps for their fields.

const stepKinds = new Map([
  ["model", { hue: "c1", noun: "model call" }], ["tool", { hue: "c0", noun: "tool call" }],
  ["retrieval", { hue: "c2", noun: "retrieval" }], ["turn", { hue: "c4", noun: "turn" }],
]);
const kindOf = (step) => (step.turn ? "turn" : stepKinds.has(step.kind) ? step.kind : "span");

// A very long trace is drawn this far at first.
const firstSteps = 300;
const deepestIndent = 8;

// treeOrder returns each step with its index and depth, and its children right after it.
function treeOrder(steps = []) {
  const nodes = steps.map((step, index) => ({ step, index, depth: 0, children: [] })), tops = [], order = [];
  let turns = 0;
  for (const node of nodes) {
    const parent = node.step.parent < node.index ? nodes[node.step.parent] : undefined;
    (parent?.children ?? tops).push(node);
    if (parent) node.depth = parent.depth + 1;
    if (node.step.turn) node.turn = ++turns;
  }
  for (const waiting = tops.reverse(); waiting.length;) {
    order.push(waiting.pop());
    for (const child of order.at(-1).children.toReversed()) waiting.push(child);
  }
  return order;
}

// parting compares the steps that pick accepts in two trials. It returns null if
// they did the same, and else where they part: own is undefined if this trial had ended by then.
function parting(trial, other, pick) {
  const [own, theirs] = [trial, other].map((one) => treeOrder(one.steps).filter((node) => pick(node.step)));
  for (let i = 0; i < Math.max(own.length, theirs.length); i++) {
    const same = own[i] && theirs[i] && trial.digests?.[own[i].index] === other.digests?.[theirs[i].index];
    if (!same) return { own: own[i] };
  }
  return null;
}

const endOf = (step) => (step.start_ms ?? 0) + (step.duration_ms ?? 0);

function stepCounts(steps) {
  const counts = [...stepKinds].map(([kind, { noun }]) => {
    const n = steps.filter((step) => kindOf(step) === kind).length;
    if (n || kind !== "tool") return n && plural(n, noun);
    return steps.some((step) => step.model?.unreadable) ? "no tool calls that could be read" : "no tool calls";
  });
  return counts.filter(Boolean).join(" · ");
}

// timelineView draws the steps of a trial. All panes share one scale of time.
// Beside another trial, it marks where the two part.
function timelineView(trial, { words = [], panes = [trial], other, otherName } = {}) {
  const order = treeOrder(trial.steps);
  if (!order.length) return el("p.soft.stepless", null, "No tool calls or other steps were recorded.");
  const length = panes.flatMap((one) => one.steps ?? []).reduce((most, step) => Math.max(most, endOf(step)), 0);

  // Models seldom repeat their words, so the first tool call that differs often says more.
  const first = other && parting(trial, other, () => true);
  const firstTool = other && parting(trial, other, (step) => step.kind === "tool");
  const lines = order.map((node) => {
    const blamed = node.index + 1 === trial.wrong_step || !!node.turn && node.turn === trial.wrong_turn;
    const differs = node.index === first?.own?.index ? "first difference"
      : node.index === firstTool?.own?.index ? "first different tool call" : null;
    const found = words.length > 0 && words.some((word) => textIn(node.step).includes(word));
    return { node, blamed, differs, open: blamed || !!differs || found || !!node.step.error || !!node.turn };
  });
  const draw = (some) => some.map((line) => stepView(line, length, words));
  const cut = Math.max(firstSteps, lines.findLastIndex((line) => line.blamed || line.differs) + 1);
  const more = lines.length > cut && el("button.link.more",
    { onclick: () => more.replaceWith(...draw(lines.slice(cut)).map((line) => markWords(line, words))) },
    `Show ${plural(lines.length - cut, "more step")}`);

  return el("div.timeline." + (length > 0 ? "timed" : ""), null,
    el("h4", null, "Steps ", el("small", null, stepCounts(trial.steps))),
    el("div.steps", null, draw(lines.slice(0, cut)), more),
    !!other && !first && el("p.legend.parting", null, `The same steps as ${otherName}.`),
    !!first && !first.own && el("p.legend.parting", null,
      el("span.differs", null, "first difference"), ` It ends here, and ${otherName} goes on.`));
}

function stepView({ node, blamed, differs, open }, length, words) {
  const { step } = node, kind = kindOf(step), bar = el("span.bar");
  bar.style.left = (100 * Math.max(0, step.start_ms ?? 0)) / length + "%";
  bar.style.width = (100 * Math.max(0, step.duration_ms ?? 0)) / length + "%";
  const summary = el("summary", null,
    el("span.label", null,
      el("span.index", null, node.index + 1), el("span.kind", null, kind),
      el("code", null, node.turn ?? step.name),
      el("span.gist.said", null, shortReferences(gistOf(step).slice(0, 300)))),
    el("span.track", null, bar),
    el("span.took", null, step.duration_ms > 0 && formatTime(step.duration_ms)));
  const notes = [
    blamed && el("span.blame", null, "blamed by the scorer"),
    differs && el("span.differs", null, differs),
    !!(step.error || step.turn?.error) && el("span.mark", null, "error"),
    !!step.no_result && el("span.mark", null, "no result seen"),
    !!step.model?.unreadable && el("span.mark", null, "unreadable reply"),
  ].filter(Boolean);
  if (notes.length) summary.append(el("span.notes", null, notes));

  const classes = [stepKinds.get(kind)?.hue ?? "c4", blamed ? "blamed" : "", differs ? "parted" : ""];
  const line = el("details.step." + classes.join("."), { open: open && "" }, summary);
  line.style.setProperty("--depth", Math.min(node.depth, deepestIndent));
  // Most steps are never unfolded, and a long conversation has much text.
  const fill = () => line.children.length === 1 && line.append(markWords(stepBody(step), words));
  if (open) fill();
  else summary.addEventListener("click", fill);
  line.addEventListener("toggle", fill);
  return line;
}

// gistOf returns the few words that stand for a step while it is folded.
function gistOf(step) {
  if (step.turn) return step.turn.user;
  if (step.documents) return step.documents.map((doc) => doc.id).join(", ");
  return step.model?.reply?.text ?? step.arguments ?? "";
}

function stepBody(step) {
  const { turn, model } = step;
  const parts = [
    turn && [field("User", turn.user), (turn.agent !== "" || !turn.error) && field("Agent", turn.agent)],
    model && modelCallView(model),
    optional("Arguments", indented(step.arguments)),
    step.kind === "tool" && (step.no_result
      ? el("p.soft", null, "A model asked for this tool call, and its result was never seen.")
      : (!step.error || !!step.result && step.result !== step.error) && field("Result", indented(step.result))),
    step.documents?.map((doc) => el("div.field", null, el("h4.said", null, doc.id), textWithMedia(doc.text ?? ""))),
    optional("Error", step.error ?? turn?.error, "alarm"),
  ];
  return el("div.inside", null, parts);
}

// A model call repeats the conversation so far, so only what it adds is shown.
// The tool calls that it asked for, and their results, are steps of their own.
function modelCallView(call) {
  const { tokens_in = 0, tokens_out = 0, tokens_cached, cost_usd = 0, has_tokens, has_cost } = call.usage ?? {};
  const facts = [
    call.continues && `continues step ${call.continues}`,
    has_tokens && `${count(tokens_in)} tokens in, ${count(tokens_out)} out`,
    tokens_cached && `${count(tokens_cached)} cached`,
    has_cost && "$" + +cost_usd.toPrecision(3),
    call.first_token_ms && "first token " + formatTime(call.first_token_ms),
    call.finish && "finish: " + call.finish,
    call.tools && "offered: " + call.tools.join(", "),
    call.same_tools && "offered the same tools",
  ];
  return [
    call.messages?.map(({ role, text, tool_calls = [] }) => {
      const lines = [text, ...tool_calls.map((tool) => `${tool.name} ${tool.arguments ?? ""}`)];
      return field(role, lines.filter(Boolean).join("\n"), "message");
    }),
    optional("Reasoning", call.reasoning),
    optional("Reply", call.reply?.text),
    !!call.unreadable && el("p.soft", null, "The reply could not be read, so its tokens and tool calls are unknown."),
    el("p.facts.said", null, facts.filter(Boolean).map((fact) => el("span", null, fact))),
  ];
}

// indented spreads long JSON over lines. It moves only white space, because
// parsing and writing it again would round large numbers and drop repeated keys.
function indented(text) {
  try {
    if (text.length < 100 || text.length > 100_000 || typeof JSON.parse(text) !== "object") return text;
  } catch {
    return text;
  }
  let depth = 0;
  const next = (by) => "\n" + "  ".repeat(Math.min((depth += by), 2 * deepestIndent));
  return text.replace(/"(?:[^"\\]|\\.)*"|\{\s*\}|\[\s*\]|[{}[\],:]|\s+/g, (token) => {
    if (token === "{" || token === "[") return token + next(1);
    if (token === "}" || token === "]") return next(-1) + token;
    return token === "," ? "," + next(0) : token === ":" ? ": " : token.trim();
  });
}
