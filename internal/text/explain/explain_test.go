package explain

import (
	"flag"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"pgregory.net/rapid"

	"github.com/golabtest/go-labtest/internal/record"
	"github.com/golabtest/go-labtest/internal/record/steps"
	"github.com/golabtest/go-labtest/scenario"
)

func init() { _ = flag.Set("rapid.seed", "1") }

func TestTextFitsAnyWidth(t *testing.T) {
	pieces := rapid.SampledFrom(
		[]string{"word", " ", "\t", "漢字", "é", "\x1b[2J", "\xff", " ::error::", "##[", "\u200d"},
	)
	rapid.Check(t, func(t *rapid.T) {
		text := strings.Join(rapid.SliceOfN(pieces, 0, 300).Draw(t, "pieces"), "")
		o := Options{Width: rapid.IntRange(40, 160).Draw(t, "width")}
		for line := range strings.SplitSeq(o.Field("actual", text+"\n"+text)+o.reason(text), "\n") {
			assert.LessOrEqual(t, widthOf(line), o.Width, line)
			assert.NotRegexp(t, `\x1b|^\s*::|##\[`, line)
		}
	})
}

func TestOutline(t *testing.T) {
	model, search := steps.Step{Kind: steps.Model, Name: "m"}, steps.Step{Kind: steps.Tool, Name: "search"}
	failed := steps.Step{Kind: steps.Tool, Name: "book", Error: "full"}
	for name, tt := range map[string]struct {
		steps []steps.Step
		want  string
	}{
		"none":         {nil, ""},
		"only a model": {[]steps.Step{model}, "1 model call, no tool call"},
		"only tools":   {[]steps.Step{search, failed}, "search > book (failed)"},
		"a loop": {[]steps.Step{model, search, model, search, failed},
			"2 model calls; search x2 > book (failed)"},
	} {
		assert.Equal(t, tt.want, outline(tt.steps), name)
	}
}

func TestAComparisonIsRankedAndLabelsACorrectedP(t *testing.T) {
	compared := func(agents ...string) Standing {
		var runs []*record.Run
		for i, agent := range agents {
			r := &record.Run{Plan: record.Plan{Kind: record.Compare, Agent: agent, Agents: agents, Reference: "a"}}
			r.Verdict, r.Metrics = scenario.Pass, scenario.Metrics{"score": float64(i) / 10, "p": 0.5}
			runs = append(runs, r)
		}
		return Compare(runs)
	}
	assert.Contains(t, compared("a", "b").Rows[0], "p")
	three := compared("a", "b", "c")
	assert.Contains(t, three.Rows[0], "corrected p")
	assert.Equal(t, []string{"c", "b", "a"}, []string{three.Rows[1][0], three.Rows[2][0], three.Rows[3][0]})
}

func TestAPassingLineKeepsTheCorrectedScore(t *testing.T) {
	r := &record.Run{Plan: record.Plan{Kind: record.Eval, Labels: "labels.jsonl"}}
	r.Verdict, r.VerdictNote = scenario.Pass, "every case passed"
	assert.Contains(t, Of([]*record.Run{r}, Options{}).String(), "no corrected score yet")
	r.Metrics = scenario.Metrics{"score_corrected": 0.8, "score_corrected_low": 0.7, "score_corrected_high": 0.9}
	assert.Equal(
		t,
		"PASS every case passed; corrected score 0.800 [0.700, 0.900]",
		Of([]*record.Run{r}, Options{}).String(),
	)
}
