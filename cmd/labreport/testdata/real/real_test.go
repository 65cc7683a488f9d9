// These agents repeat the published outputs of real models, from the folder DATA.
package real

import (
	"context"
	"encoding/json"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"testing"

	"github.com/golabtest/go-labtest/labtest"
	"github.com/golabtest/go-labtest/labtest/score"
	"github.com/golabtest/go-labtest/labtest/trace"
)

func data(path string) string { return filepath.Join(os.Getenv("DATA"), path) }

func problems(t *testing.T) labtest.Cases {
	cases := labtest.Load(t, data("gsm8k/test.jsonl"))
	for i := range cases {
		_, cases[i].Expected, _ = strings.Cut(cases[i].Expected, "#### ")
	}
	return cases
}

func solver(t *testing.T, model string) labtest.Agent[string, string] {
	answers := map[string]string{}
	for _, c := range labtest.Load(t, data("gsm8k/answers_"+model+".jsonl")) {
		answers[c.Input] = c.Expected
	}
	return func(_ context.Context, question string) (string, error) {
		if os.Getenv("NO_AGENT") != "" {
			panic("the agent was called")
		}
		return answers[question], nil
	}
}

func TestLarge(t *testing.T) {
	scorer := score.LastNumber()
	if os.Getenv("LENIENT") != "" {
		scorer = score.Substring()
	}
	labtest.Eval(t, solver(t, "175b_verification"), problems(t), scorer, labtest.Gate("score >= 0.5"))
}

// With no gate, each of a thousand wrong answers fails the test.
func TestSmall(t *testing.T) {
	labtest.Eval(t, solver(t, "6b_finetuning"), problems(t), score.LastNumber())
}

func TestTwoModels(t *testing.T) {
	agents := map[string]labtest.Agent[string, string]{
		"large": solver(t, "175b_verification"), "small": solver(t, "6b_finetuning"),
	}
	labtest.Compare(t, agents, problems(t), score.LastNumber(), labtest.Reference("large"), labtest.Gate("score >= 0.5"))
}

type attempt struct {
	Task        int `json:"task_id"`
	Trial       int
	Reward      float64
	Instruction string
	Expected    []any `json:"expected_actions"`
	Calls       []struct {
		Name      string
		Arguments string
	} `json:"tool_calls"`
}

func airline(t *testing.T, scorer score.Scorer, gate string) {
	file, err := os.Open(data("taubench/gpt-4o-airline.jsonl"))
	if err != nil {
		t.Fatal(err)
	}
	defer file.Close()
	var cases labtest.Cases
	attempts := map[string][4]attempt{}
	for rows := json.NewDecoder(file); rows.More(); {
		var a attempt
		if err := rows.Decode(&a); err != nil {
			t.Fatal(err)
		}
		name := "task-" + strconv.Itoa(a.Task)
		input := name + ": " + a.Instruction
		trials := attempts[input]
		trials[a.Trial] = a
		if attempts[input] = trials; a.Trial == 0 {
			cases = append(cases, labtest.Case[string, string]{
				Name: name, Input: input, Expected: "1", Metadata: map[string]any{"actions": a.Expected},
			})
		}
	}
	labtest.Eval(t, func(ctx context.Context, in string) (string, error) {
		a := attempts[in][labtest.Trial(ctx)]
		for _, call := range a.Calls {
			trace.Tool(ctx, trace.ToolCall{Name: call.Name, Arguments: call.Arguments})
		}
		return strconv.Itoa(int(a.Reward)), nil
	}, cases, scorer, labtest.Repeat(4), labtest.Gate(gate))
}

func TestAirline(t *testing.T) { airline(t, nil, "pass^2 >= 0.25") }

func TestAirlineTools(t *testing.T) { airline(t, score.ToolCalls("actions"), "score >= 0.9") }
