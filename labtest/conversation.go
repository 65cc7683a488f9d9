package labtest

import (
	"cmp"
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/golabtest/go-labtest/internal/call/journal"
	"github.com/golabtest/go-labtest/internal/call/scope"
	"github.com/golabtest/go-labtest/internal/record/steps"
	"github.com/golabtest/go-labtest/labtest/score"
	"github.com/golabtest/go-labtest/labtest/trace"
)

// Conversation is the input of a multi-turn case: a script, a goal for a
// simulated user, or a script from which a simulated user takes over.
type Conversation struct {
	Turns    []Turn `json:"turns,omitempty"`
	Goal     string `json:"goal,omitempty"`
	MaxTurns int    `json:"max_turns,omitzero"` // for a Goal, the script included; 0 means 10 more than the script
}

// Turn is a line of a script: what the user says, and any checks on the reply,
// which [CheckTurns] applies. In a file, plain text is a turn without checks.
type Turn struct {
	User     string       `json:"user"`
	Expected string       `json:"expected,omitempty"`
	Tools    []string     `json:"tools,omitempty"` // that the agent must call in this turn
	Check    score.Scorer `json:"-"`               // grades this reply in place of the scorer of CheckTurns
}

// UnmarshalText reads a turn that is only what the user says.
func (t *Turn) UnmarshalText(text []byte) error {
	*t = Turn{User: string(text)}
	return nil
}

// Conversations is a dataset of multi-turn cases. The output of a case, and so
// its Expected, is the agent's last reply. Load one with LoadAs[Conversation, string].
type Conversations = Dataset[Conversation, string]

// GoalMet ends the last message of a simulated user that has what it came for.
// The agent does not hear that message.
const GoalMet = "[GOAL MET]"

// SimulatedUserPrompt is a system prompt that makes a model a simulated user.
const SimulatedUserPrompt = `You are playing a person who is talking to an assistant. ` +
	`The first message that you receive is your goal, and the assistant has not seen it. ` +
	`Every later message is the assistant speaking.
Write only what that person would say next, briefly. Give details when they are asked for, ` +
	`and invent none that the goal does not give. Never take the assistant's part.
When the assistant has fully met your goal, and only then, reply with ` + GoalMet + ` and nothing else.`

// Converse adapts an agent to scripted conversations, for any entry point that
// takes an agent. Each call is a new conversation, in which the agent gets the
// user's words turn by turn and the earlier turns through [trace.History].
//
// The output is the last reply. Scorers find the transcript in Trace.Turns; see
// also [CheckTurns] and [EveryTurn].
func Converse(agent Agent[string, string]) Agent[Conversation, string] {
	return Simulate(agent, nil)
}

// Simulate is [Converse] with a simulated user, who speaks once the script of a
// conversation with a Goal is over, until it says [GoalMet] or MaxTurns is reached.
//
// The user is an agent in the mirrored conversation: its first input is the
// goal, each later one is the agent's reply, and [trace.History] holds its own
// earlier exchanges. What it spends counts in the budgets and its time in the
// [Timeout], but neither in any metric. If it fails, the case is an error.
func Simulate(agent, user Agent[string, string]) Agent[Conversation, string] {
	return (&speakers{agent, user}).converse
}

type speakers struct{ agent, user Agent[string, string] }

func (p *speakers) vet(c Conversation) error {
	switch {
	case p.agent == nil:
		return errors.New("the agent of the conversation is nil")
	case len(c.Turns) == 0 && strings.TrimSpace(c.Goal) == "":
		return errors.New("the conversation is empty: give it turns, or a goal")
	case c.Goal != "" && p.user == nil:
		return errors.New("the conversation has a goal and nobody to pursue it: use labtest.Simulate(agent, user)")
	case c.MaxTurns != 0 && c.MaxTurns < len(c.Turns) || c.MaxTurns < 0:
		return fmt.Errorf("max_turns is %d and the script has %d turns: raise it, or leave it out",
			c.MaxTurns, len(c.Turns))
	}
	for i, turn := range c.Turns {
		if strings.TrimSpace(turn.User) == "" {
			return fmt.Errorf("turn %d has nothing for the user to say: fill in its user", i+1)
		}
	}
	return nil
}

func (p *speakers) converse(ctx context.Context, c Conversation) (string, error) {
	if probe, ok := ctx.(*speakersProbe); ok {
		probe.found = p
		return "", nil
	}
	if err := p.vet(c); err != nil {
		return "", err
	}
	d := dialogue{speakers: p, id: rand.Text(), heard: c.Goal, recorder: trace.Record(ctx)}
	ctx = d.recorder
	for _, turn := range c.Turns {
		if err := d.exchange(ctx, turn.User); err != nil {
			return "", err
		}
	}
	if c.Goal != "" {
		const defaultTurns = 10
		return d.pursue(ctx, cmp.Or(c.MaxTurns, len(c.Turns)+defaultTurns))
	}
	d.report(ctx, "")
	return d.heard, nil
}

// A dialogue is one conversation under way.
type dialogue struct {
	*speakers
	id            string
	turns, mirror []trace.Turn // as the agent and as the user remember them
	heard         string       // by the user, last
	reported      int
	recorder      *trace.Recorder // of the agent
}

// report passes on the latest turn. That waits until it is known whether the
// turn ended a conversation that was not finished.
func (d *dialogue) report(ctx context.Context, fault string) {
	if d.reported < len(d.turns) {
		turn := d.turns[d.reported]
		turn.Error = fault
		trace.Exchanged(ctx, turn)
		d.reported++
	}
}

func (d *dialogue) exchange(ctx context.Context, said string) (err error) {
	d.report(ctx, "")
	n, reply := len(d.turns)+1, ""
	defer func() {
		if err != nil {
			trace.Exchanged(ctx, trace.Turn{User: said, Error: failureOfTurn(err)})
			err = fmt.Errorf("turn %d: %w", n, err)
		}
	}()
	if err := ctx.Err(); err != nil {
		return err
	}
	err = errNoReturn // stands if the agent panics
	if reply, err = d.agent(trace.WithHistory(ctx, d.id, d.turns), said); err != nil {
		return err
	}
	d.turns = append(d.turns, trace.Turn{User: said, Agent: reply})
	d.mirror = append(d.mirror, trace.Turn{User: d.heard, Agent: said})
	d.heard = reply
	return nil
}

// listen has the simulated user speak, and keeps that out of the agent's figures.
func (d *dialogue) listen(ctx context.Context) (string, error) {
	start, own := time.Now(), trace.Record(journal.Hide(trace.WithHistory(ctx, d.id+"-user", d.mirror)))
	defer func() {
		aside := scope.Excluded{Early: d.recorder.Trace().FirstToken.IsZero(), Usage: steps.Usage(own.Trace().Usage),
			TookMS: time.Since(start).Seconds() * 1000}
		scope.From(ctx).ExcludeFromMetrics(aside)
	}()
	return d.user(own, d.heard)
}

func (d *dialogue) pursue(ctx context.Context, limit int) (string, error) {
	defer d.report(ctx, "")
	for {
		if len(d.turns) < limit {
			d.report(ctx, "") // now, in case the user never answers
		}
		said, err := d.listen(ctx)
		met := strings.HasSuffix(strings.TrimRight(said, " \t\r\n.!*`\""), GoalMet)
		switch {
		case err != nil:
			return "", fmt.Errorf("the simulated user, before turn %d: %w", len(d.turns)+1, err)
		case strings.TrimSpace(said) == "":
			return "", fmt.Errorf("the simulated user said nothing before turn %d: "+
				"it must speak, or say labtest.GoalMet", len(d.turns)+1)
		case met && len(d.turns) == 0:
			return "", errors.New("the simulated user ended the conversation before the agent was asked anything")
		case met:
			return d.heard, nil
		case len(d.turns) == limit:
			d.report(ctx, fmt.Sprintf("the user's goal was not met within the limit of %d turns", limit))
			return d.heard, nil
		}
		if err := d.exchange(ctx, said); err != nil {
			return "", err
		}
	}
}
