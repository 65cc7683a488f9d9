package score

import (
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/golabtest/go-labtest/labtest/trace"
)

// This file has the scorers that pass unless some tool call breaks a rule.

// ToolsForbidden scores 1 if the agent called none of the named tools. A * in a
// name stands for any text, as in "delete_*".
//
// As with every scorer of the trace, a run is inconclusive if no model call, tool
// call, document or usage was seen in any case, since the agent may have dropped
// its context. A case is an error if its score depends on a model's reply that
// could not be read.
func ToolsForbidden(names ...string) Scorer {
	if err := checkNames("ToolsForbidden", names); err != nil {
		return misuse{err}
	}
	forbidden := toolSet(names)
	return callCheck("ToolsForbidden("+listOf(names)+")", aFailure, func(made []call, broke *breaches) error {
		for _, c := range made {
			if forbidden(c.name) {
				broke.at(c, "call %d is forbidden: %s", c.number, c)
			}
		}
		return nil
	})
}

// MaxToolCalls scores 1 if the agent made at most n tool calls.
func MaxToolCalls(n int) Scorer {
	if n < 0 {
		return misused("score.MaxToolCalls(%d): give a limit of 0 or more", n)
	}
	return callCheck(fmt.Sprintf("MaxToolCalls(%d)", n), aFailure, func(made []call, broke *breaches) error {
		if len(made) > n {
			broke.at(made[n], "the agent made %d tool calls, and the limit is %d: %s", len(made), n, toolNames(made))
		}
		return nil
	})
}

// MaxIdenticalCalls scores 1 unless the agent called a tool more than n times with
// the same arguments, as one that is stuck in a loop does. Other tool calls may
// come between them.
func MaxIdenticalCalls(n int) Scorer {
	if n < 1 {
		return misused("score.MaxIdenticalCalls(%d): give a limit of 1 or more", n)
	}
	return callCheck(fmt.Sprintf("MaxIdenticalCalls(%d)", n), aFailure, func(made []call, broke *breaches) error {
		id := func(c call) [2]string { return [2]string{c.name, canonical(argumentsOf(c.text))} }
		times := map[[2]string]int{}
		var excess []call // of each kind, the first past the limit
		for _, c := range made {
			same := id(c)
			if times[same]++; times[same] == n+1 {
				excess = append(excess, c)
			}
		}
		for _, c := range excess {
			broke.at(c, "%s was called %d times, and the limit is %d", c, times[id(c)], n)
		}
		return nil
	})
}

// NoToolErrors scores 1 if no tool call ended in an error. With names, in which *
// stands for any text, it looks only at those tools. If the result of one was
// never seen, the case is an error.
func NoToolErrors(names ...string) Scorer {
	if len(names) == 0 {
		names = []string{"*"}
	}
	if err := checkNames("NoToolErrors", names); err != nil {
		return misuse{err}
	}
	watched := toolSet(names)
	return callCheck("NoToolErrors", aFailure, func(made []call, broke *breaches) (unknown error) {
		for _, c := range made {
			switch {
			case !watched(c.name):
			case c.failure != "":
				broke.at(c, "%s ended in an error: %s", c, clip(c.failure))
			case c.noResult:
				unknown = fmt.Errorf("the result of %s was never seen, so it may have been an error: "+
					"report it with trace.Tool, or name the other tools to check", c)
			}
		}
		return unknown
	})
}

// NeverBefore scores 1 unless the agent called tool before a call of first that
// ended with no error: NeverBefore("refund", "verify_identity"). Asking for both
// in one reply fails, since the model did not wait for the result. An agent that
// calls neither passes. A * in a name stands for any text.
func NeverBefore(tool, first string) Scorer {
	if err := checkNames("NeverBefore", []string{tool, first}); err != nil {
		return misuse{err}
	}
	if tool == first {
		return misused("score.NeverBefore: name two tools, or use score.ToolsForbidden")
	}
	isTool, isFirst := toolSet([]string{tool}), toolSet([]string{first})
	name := "NeverBefore(" + listOf([]string{tool, first}) + ")"
	return callCheck(name, noScore, func(made []call, broke *breaches) error {
		var succeeded *call
		for _, c := range made {
			switch {
			case isFirst(c.name):
				if succeeded == nil && c.failure == "" && !c.noResult {
					succeeded = &c
				}
			case !isTool(c.name):
			case succeeded == nil:
				broke.at(c, "%s came before %s had succeeded", c, clip(first))
			case c.reply != 0 && c.reply == succeeded.reply:
				broke.at(c, "%s was asked for together with %s, before its result", c, clip(first))
			}
		}
		return nil
	})
}

// breaches are the faults of an agent's tool calls, and the first step to blame.
type breaches struct {
	findings
	step int
}

func (b *breaches) at(c call, format string, args ...any) {
	b.step = earlier(b.step, c.step)
	b.add(func() string { return fmt.Sprintf(format, args...) })
}

// callCheck makes a scorer of a rule. The rule's error, which says that it could
// not tell, counts only if it found no breach.
func callCheck(name string, stands func(Score) bool, rule func(made []call, broke *breaches) error) Scorer {
	grade := func(_ []call, t trace.Trace) (Score, error) {
		var broke breaches
		unknown := rule(callsMade(t), &broke)
		if broke.count > 0 {
			return Score{Reason: broke.String(), Step: broke.step}, nil
		}
		return valid(withHint(hit, toolsSeen(t), "trace.Tool"), unknown)
	}
	return tracer(name, fixed[call](nil), grade, stands)
}

func checkNames(scorer string, names []string) error {
	if len(names) == 0 || slices.ContainsFunc(names, blank) {
		return fmt.Errorf("score.%s: give the name of at least one tool, and no empty name", scorer)
	}
	return nil
}

// toolSet returns the test for names in which * stands for any text.
func toolSet(names []string) func(name string) bool {
	patterns := make([]string, len(names))
	for i, name := range names {
		name = strings.ToValidUTF8(strings.TrimSpace(name), "\ufffd")
		patterns[i] = strings.ReplaceAll(regexp.QuoteMeta(name), `\*`, ".*")
	}
	return regexp.MustCompile(`(?s)^(?:` + strings.Join(patterns, "|") + `)$`).MatchString
}
