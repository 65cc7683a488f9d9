package observe

import (
	"strings"

	"github.com/golabtest/go-labtest/internal/call/journal"
	"github.com/golabtest/go-labtest/internal/record/steps"
	"github.com/golabtest/go-labtest/labtest/internal/wire/dialect"
)

// Transcript returns the steps that capture would give if the conversation were
// held again, without times or usage. Each message of the assistant is a model
// call, and each run of the user's messages that got one starts a turn.
func Transcript(messages []dialect.Message) []steps.Step {
	kept := new(journal.Pool).Keep(messages)
	var reports []journal.Report
	add := func(step steps.Step, call *journal.Call) {
		step.Parent = steps.NoParent
		reports = append(reports, journal.Report{Step: step, Source: journal.Wire, Call: call})
	}
	var said []string // by the user, since the assistant last spoke
	var turn *steps.Turn
	endTurn := func() {
		if turn != nil {
			add(steps.Step{Kind: steps.Span, Name: "turn", Turn: turn}, nil)
		}
	}
	for i, m := range kept {
		switch m.Role {
		case dialect.User:
			said = append(said, m.Text)
		case dialect.Assistant:
			if said != nil {
				endTurn()
				turn, said = &steps.Turn{User: strings.Join(said, "\n")}, nil
			}
			add(steps.Step{Kind: steps.Model, Name: "model"}, &journal.Call{Messages: kept[:i], Reply: m})
			if turn != nil && m.Text != "" {
				turn.Agent = m.Text
			}
		}
	}
	add(steps.Step{}, &journal.Call{Messages: kept}) // for the results that end the log
	endTurn()
	list, _ := journal.Build(reports, journal.Setting{})
	return list
}
