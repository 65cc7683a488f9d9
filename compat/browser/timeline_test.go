package browser

import (
	"fmt"
	"path/filepath"
	"strings"
	"testing"

	"github.com/chromedp/chromedp"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/golabtest/go-labtest/cmd/labreport/internal/render/sample"
	"github.com/golabtest/go-labtest/internal/record"
	"github.com/golabtest/go-labtest/internal/record/steps"
	"github.com/golabtest/go-labtest/internal/testkit"
	"github.com/golabtest/go-labtest/internal/testkit/standin"
)

func openRefund(t *testing.T, view string) *tab {
	p := openReport(t, sample.Refunds(t))
	p.move("location.hash = %q", "TestRefunds?"+view)
	return p
}

// openSteps opens a case that has a trial for each list of steps, with all of them side by side.
func openSteps(t *testing.T, trials ...[]steps.Step) *tab {
	plan, panes := record.Plan{Name: "TestBot", Trials: len(trials)}, "0,1"[:2*len(trials)-1]
	p := openReport(t, sample.Concluded(sample.Run(t, plan, len(trials), func(i int) record.Case {
		c := sample.Call("a", pass)
		c.Steps = trials[i]
		return c
	})))
	p.move("location.hash = %q", "TestBot?case=a&trial="+panes)
	return p
}

func tool(name, arguments string) steps.Step {
	return steps.Step{Kind: steps.Tool, Name: name, Parent: steps.NoParent, Arguments: arguments}
}

func reply(model, text string) steps.Step {
	call := &steps.ModelCall{Reply: &steps.Message{Text: text}}
	return steps.Step{Kind: steps.Model, Name: model, Parent: steps.NoParent, Model: call}
}

func TestATimelineShowsWhatTheAgentDid(t *testing.T) {
	p := openRefund(t, "case=refund-kettle")
	assert.Equal(t, "3 model calls · 3 tool calls · 1 retrieval", p.text(".timeline h4 small"))
	assert.Equal(t, []string{"support", "small", "list_orders", "read_policy", "policies", "small", "refund", "small"},
		p.texts(".step .label code"))
	lefts := eval[[]float64](p, `[...document.querySelectorAll(".step .kind")]
		.map(e => e.getBoundingClientRect().left)`)
	assert.True(t, lefts[0] < lefts[3] && lefts[3] < lefts[4] && lefts[5] == lefts[3], "nested by parent: %v", lefts)

	assert.Equal(t, []string{"Arguments", "Result"}, p.texts(".inside h4"), "only the blamed step is unfolded")
	assert.Equal(t, []string{`{"order":"A-4417","reason":"broken"}`, `{"refunded":true}`}, p.texts(".blamed pre"))
	bar := eval[[]float64](p, `(bar => [bar.offsetLeft, bar.offsetWidth].map(x => x / bar.parentNode.offsetWidth))
		(document.querySelector(".blamed .bar"))`)
	assert.InDeltaSlice(t, []float64{1650.0 / 2480, 310.0 / 2480}, bar, 0.01)

	p.click(".step:nth-child(2) summary")
	assert.Equal(t, []string{"System", "User", "Reply"}, p.texts(".step:nth-child(2) h4"))
	p.click(".step:nth-child(6) summary")
	assert.Equal(t, []string{"Reply"}, p.texts(".step:nth-child(6) h4"), "only what it added")
	assert.Contains(t, p.text(".step:nth-child(6) .facts"), "continues step 2")
}

func TestWhatIsMissingFromATraceIsSaid(t *testing.T) {
	p := openRefund(t, "case=refund-toaster")
	assert.Equal(t, "no result seen", p.text(".step .mark"))
	p.click(".step:last-child summary")
	assert.Contains(t, p.text(".step:last-child"), "its result was never seen")
	assert.Equal(t, []string{"Arguments"}, p.texts(".step:last-child h4"))

	p.move(`location.hash = "TestRefunds?case=refund-blender"`)
	assert.Equal(t, "1 model call · no tool calls", p.text(".timeline h4 small"))

	unread := steps.Step{Kind: steps.Model, Parent: steps.NoParent, Model: &steps.ModelCall{Unreadable: true}}
	p = openSteps(t, nil, []steps.Step{unread})
	assert.Equal(t, "No tool calls or other steps were recorded.", p.text(".stepless"))
	assert.Contains(t, p.text(".timeline h4"), "no tool calls that could be read")
}

func TestTwoTrialsStandSideBySide(t *testing.T) {
	p := openRefund(t, "case=refund-kettle")
	p.click("[data-control=compare]")
	assert.Equal(t, "#TestRefunds?case=refund-kettle&trial=1%2C0", p.hash())
	assert.Equal(t, []string{"WRONG", "PASS"}, p.texts(".side .badge"))
	assert.Equal(t, []string{"refund", "refund"}, p.texts(".parted .label code"))
	tops := eval[[]float64](p, `[...document.querySelectorAll(".parted")].map(e => e.getBoundingClientRect().top)`)
	assert.Equal(t, tops[0], tops[1])

	p.click("[data-control=compare]")
	assert.Equal(t, []string{"WRONG"}, p.texts(".side .badge"))
	assert.Empty(t, p.texts(".differs"))
}

// Under -artifacts, this saves the picture in the docs: the verdict above one case.
func TestThePictureInTheDocs(t *testing.T) {
	p := openRefund(t, "case=refund-kettle&trial=1,0")
	p.do(chromedp.EmulateViewport(1200, 600, chromedp.EmulateScale(1.5)))
	eval[bool](p, `document.querySelectorAll(%q).forEach(e => e.remove()), document.activeElement.blur(), true`,
		".run > :not(summary, .cases), .tools, thead, .row, .pager, footer, .panes ~ *")
	assert.Equal(t, []string{"blamed by the scorer", "first difference", "first difference"}, p.texts(".notes > *"))
	p.save("report", chromedp.FullScreenshot(100))
}

func TestTheFirstStepThatDiffers(t *testing.T) {
	type trace = []steps.Step
	find := tool("find", `{"a":1,"b":2}`)
	for name, c := range map[string]struct {
		left, right trace
		marked      []string // the numbers of the steps, in both panes
		note        string
	}{
		"another model, and keys in another order": {
			trace{reply("small", "hi"), find}, trace{reply("large", "hi"), tool("find", `{"b": 2, "a": 1}`)},
			nil, "The same steps as trial 1.",
		},
		"ids that a float would round": {
			trace{find, tool("get", `{"id":9007199254740993}`)}, trace{find, tool("get", `{"id":9007199254740992}`)},
			[]string{"2", "2"}, "",
		},
		"other words, and later another tool": {
			trace{reply("m", "hi"), find, tool("keep", "")}, trace{reply("m", "hello"), find, tool("drop", "")},
			[]string{"1", "3", "1", "3"}, "",
		},
		"one ends sooner": {trace{find}, trace{find, find}, []string{"2"}, "It ends here, and trial 1 goes on."},
	} {
		t.Run(name, func(t *testing.T) {
			p := openSteps(t, c.left, c.right)
			assert.Equal(t, strings.Join(c.marked, "\n"), p.text(".parted .index"))
			assert.Contains(t, p.text(".parting"), c.note)
			assert.Equal(t, c.note == "", p.text(".parting") == "")
		})
	}
}

func TestTwoAgentsPartAtAStep(t *testing.T) {
	runs := sample.Comparison(t)
	for agent, run := range runs {
		spool := &record.Spool{}
		c := run.Case(0)
		c.Steps = append(c.Steps, tool(fmt.Sprint("tool-", agent), ""))
		run.Cases = nil
		spool.Add(run, c)
	}
	p := openReport(t, runs)
	p.click(".row")
	assert.Equal(t, []string{"tool-1", "tool-0"}, p.texts(".parted .label code"))
}

func TestALongDeepOrDamagedTraceIsDrawn(t *testing.T) {
	var list []steps.Step
	for i := range 2000 {
		list = append(list, steps.Step{Kind: steps.Span, Name: "nested", Parent: i - 1, DurationMS: 1})
	}
	list[1].Parent, list[2].Parent, list[3].Parent = 1, 5000, -7
	p := openSteps(t, list)
	assert.Len(t, p.texts(".step .index"), 300)
	p.looks("deep")
	p.click(".steps .more")
	assert.Len(t, p.texts(".step .index"), 2000)
}

func TestLongJSONIsIndentedAndKeepsItsValues(t *testing.T) {
	long := strings.Repeat("x", 100)
	p := openSteps(t, []steps.Step{tool("get", `{"id":9007199254740993,"a":[],"text":"{\"`+long+`, :"}`)})
	p.click(".step summary")
	assert.Equal(t, "{\n  \"id\": 9007199254740993,\n  \"a\": [],\n  \"text\": \"{\\\""+long+", :\"\n}",
		p.texts(".inside pre")[0])
}

const toolTest = `package user

import (
	"context"
	"errors"
	"os"
	"testing"

	"github.com/golabtest/go-labtest/labtest"
	"github.com/golabtest/go-labtest/labtest/llm"
	"github.com/golabtest/go-labtest/labtest/score"
)

func TestDesk(t *testing.T) {
	type query struct{ ID string }
	find := llm.NewTool("find", "Finds.", func(context.Context, query) (string, error) { return "shipped", nil })
	undo := llm.NewTool("undo", "Cancels.", func(context.Context, query) (string, error) {
		return "", errors.New("too late")
	})
	model := llm.Anthropic("small", llm.BaseURL(os.Getenv("STANDIN")), llm.APIKey("none-needed"))
	agent := llm.Agent(model, "You work at a help desk.", find, undo)
	labtest.Eval(t, agent, labtest.Cases{{Name: "cancel", Input: "Cancel order 7."}}, score.NoToolErrors())
}
`

func TestTheStepsOfARealAgentReachThePage(t *testing.T) {
	first := standin.Calls("find", `{"ID":"7"}`)
	first.Reasoning = "I should look first."
	server := standin.Serve(t, standin.Script(first, standin.Calls("undo", `{"ID":"7"}`), standin.Reply{Text: "Done."}))
	m := testkit.NewModule(t, map[string]string{"desk_test.go": toolTest})
	result := m.Run("STANDIN="+server.URL, labreport(t), "run", "-o", "report.html", ".")
	require.Equal(t, 1, result.Exit, result.Stdout+result.Stderr)

	p := openFile(t, filepath.Join(m.Dir, "report.html"))
	p.click(".row")
	assert.Equal(t, []string{"small", "find", "small", "undo", "small"}, p.texts(".step .label code"))
	assert.Equal(t, "undo", p.text(".blamed .label code"))
	assert.Equal(t, 1, strings.Count(p.text(".blamed"), "too late"))
	p.click(".step summary")
	assert.Equal(t, []string{"You work at a help desk.", "Cancel order 7.", "I should look first."},
		p.texts(".step:first-child pre"))
	p.looks("captured")
}
