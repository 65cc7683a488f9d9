// The form that turns a trial into a case of a dataset.

function newCaseForm(section, row, agent, trial) {
  const name = el("input", { type: "text", value: row.name + "-corrected" });
  const answer = el("textarea", { rows: 4 }, trial.actual ?? ""), result = el("div.stack", { role: "status" });
  const untouched = answer.value;
  const save = async ({ target }) => {
    target.disabled = true;
    try {
      const { file, load } = await ask(viewerURL("/case"), {
        section, case: row.name, agent, trial: trial.trial ?? 0,
        name: name.value, expected: answer.value === untouched ? null : answer.value,
      });
      result.replaceChildren(el("p", null, "Added to ", el("code", null, file), ". To use it:"), command(load));
    } catch (error) {
      result.replaceChildren(el("p.warning", null, error.message));
    }
    target.disabled = false;
  };
  return el("details.fold.new-case", null, el("summary", null, "Turn this into a new case"),
    el("div.stack", null,
      el("label", null, "Name", name), el("label", null, "The right answer", answer),
      el("button.chip.primary", { onclick: save }, "Add the case"), result));
}

host.actions = (table, row, trial) => newCaseForm(table.id, row, trial.agent ?? 0, trial);
