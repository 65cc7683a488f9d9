package view_test

import (
	"fmt"
	"net/http"
	"os"
	"strings"
	"sync"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/golabtest/go-labtest/cmd/labreport/internal/render/sample"
	"github.com/golabtest/go-labtest/internal/record"
	"github.com/golabtest/go-labtest/internal/record/labels"
	"github.com/golabtest/go-labtest/labtest"
	"github.com/golabtest/go-labtest/labtest/media"
)

const (
	sitting   = "?id=a.json&section=TestSupportBot"
	labelFile = "bot/testdata/labels.jsonl"
)

type mark struct {
	Right bool   `json:"right"`
	Note  string `json:"note"`
	Queue bool   `json:"queue"`
}

type standing struct {
	At, Left int
	Label    *mark
	Conflict bool
}

func (d *desk) relabel(version string, at int, from, to *mark) standing {
	w := d.post("/label"+sitting, map[string]any{"version": version, "at": at, "from": from, "to": to})
	assert.Equal(d.t, http.StatusOK, w.Code, w.Body.String())
	return decode[standing](d.t, w.Body)
}

func (d *desk) labels() []labels.Label {
	f, err := labels.Read(d.path(labelFile))
	require.NoError(d.t, err)
	return f.Labels
}

func TestTheGradeIsSentOnlyWithALabel(t *testing.T) {
	d := newDesk(t)
	d.save("a.json", sample.Concluded(sample.Run(t, record.Plan{Name: "TestSupportBot"}, 1, func(int) record.Case {
		c := sample.Call("a", record.Wrong)
		c.Score, c.Reason, c.WrongStep, c.Parts = 0.375, "the grader's reason", 1, map[string]float64{"tone": 1}
		return c
	})))
	blind, version := d.get("/queue"+sitting), d.version("/review"+sitting)
	seen := d.post("/label"+sitting, map[string]any{"version": version, "to": mark{Queue: true}}).Body.String()
	assert.Contains(t, blind, "wrong answer")
	for _, grade := range []string{`"wrong"`, "0.375", "grader's reason", "wrong_step", "tone"} {
		assert.NotContains(t, blind, grade)
		assert.Contains(t, seen, grade)
	}
}

func TestASkippedOutputComesAgainAtTheEnd(t *testing.T) {
	d := newDesk(t)
	plan := record.Plan{Name: "TestSupportBot"}
	d.save("a.json", []*record.Run{sample.Eval(t, plan, record.Passed, record.Errored, record.Wrong)})
	next := func(skips string) int {
		return decode[standing](t, strings.NewReader(d.get("/queue"+sitting+skips))).At
	}
	first := next("")
	second := next(fmt.Sprint("&skip=", first))
	assert.ElementsMatch(t, []int{0, 2}, []int{first, second})
	assert.Equal(t, first, next(fmt.Sprint("&skip=", first, "&skip=", second)))
}

func TestTwoTabsAndTwoViewersLoseNothing(t *testing.T) {
	d := newDesk(t)
	d.save("a.json", sample.FailedGate(t))
	other, version := *d, d.version("/review"+sitting)
	other.restart()
	var tabs sync.WaitGroup
	for at := range 20 {
		tabs.Go(func() { []*desk{d, &other}[at%2].relabel(version, at, nil, &mark{true, "first", true}) })
	}
	tabs.Wait()
	require.Len(t, d.labels(), 20)

	late := other.relabel(version, 0, nil, &mark{false, "second", true})
	assert.True(t, late.Conflict)
	assert.Equal(t, &mark{true, "first", true}, late.Label, "the tab learns of the label that stands")

	assert.False(t, d.relabel(version, 0, late.Label, nil).Conflict)
	assert.Len(t, d.labels(), 19)
}

func TestALabelThatCannotBeKeptIsRefused(t *testing.T) {
	for name, c := range map[string]struct {
		change func(*desk)
		at     int
		want   string
	}{
		"the run was saved again": {func(d *desk) { d.save("a.json", sample.FailedGate(t)) }, 0, "has changed"},
		"a trial that erred":      {func(*desk) {}, 1, "no such output"},
		"past the last trial":     {func(*desk) {}, 2, "no such output"},
		"a damaged label file":    {func(d *desk) { d.write(labelFile, "<<<<<<< HEAD\n") }, 0, "labels.jsonl"},
		"another module":          {func(d *desk) { d.write("go.mod", "module other\n") }, 0, "has no package"},
	} {
		t.Run(name, func(t *testing.T) {
			d := newDesk(t)
			run := sample.Eval(t, record.Plan{Name: "TestSupportBot"}, record.Passed, record.Errored)
			d.save("a.json", []*record.Run{run})
			version := d.version("/review" + sitting)
			c.change(d)
			before := d.read(labelFile)
			w := d.post("/label"+sitting, map[string]any{"version": version, "at": c.at, "to": mark{Queue: true}})
			assert.GreaterOrEqual(t, w.Code, http.StatusBadRequest)
			assert.Contains(t, w.Body.String(), c.want)
			assert.Equal(t, before, d.read(labelFile))
		})
	}
}

const caseFile = "bot/testdata/TestBot_a-cases.jsonl"

// withOutput saves a run of one case, and returns what adds it to a dataset.
func withOutput(t *testing.T, input, actual string) (*desk, func(name string, expected *string) string) {
	d := newDesk(t)
	d.save("a.json", sample.Concluded(sample.Run(t, record.Plan{Name: "TestBot/../a"}, 1, func(int) record.Case {
		c := sample.Call("a", record.Wrong)
		c.Input, c.Actual, c.Tags = input, actual, map[string]string{"topic": "tax"}
		return c
	})))
	return d, func(name string, expected *string) string {
		body := map[string]any{"section": "TestBot/../a", "case": "a", "name": name, "expected": expected}
		return d.post("/case?id=a.json", body).Body.String()
	}
}

func TestANewCaseLoadsAsItWasGiven(t *testing.T) {
	for name, text := range map[string]string{
		"odd characters": " a\r\n\"b\"\x1b\u202e<&>\n", "a number": "007", "null": "null",
		"an object": `{"b":1.50,"a":"<"}`, "an object with an escape": `{"a":"\u003c"}`,
		"an object with spaces": `{"a": 1}`, "a list": `["a","b"]`,
	} {
		t.Run(name, func(t *testing.T) {
			d, add := withOutput(t, text, text)
			assert.Contains(t, add("as-it-is", nil), `labtest.Load(t, \"testdata/TestBot_a-cases.jsonl\")`)
			add("corrected", new("30 days"))
			cases := labtest.Load(t, d.path(caseFile))
			require.Len(t, cases, 2)
			first := cases[0]
			assert.Equal(t, []string{"as-it-is", text, text}, []string{first.Name, first.Input, first.Expected})
			assert.Equal(t, "30 days", cases[1].Expected)
			assert.Equal(t, map[string]string{"topic": "tax"}, cases[1].Tags)
		})
	}
}

func TestANewCaseOfStructsLoadsAsThem(t *testing.T) {
	type amount struct{ Grams int }
	d, add := withOutput(t, `{"Grams":250}`, `{"Grams":1}`)
	add("b", new("{\n  \"Grams\": 2\n}"))
	cases := labtest.LoadAs[amount, amount](t, d.path(caseFile))
	assert.Equal(t, []amount{{250}, {2}}, []amount{cases[0].Input, cases[0].Expected})

	d, add = withOutput(t, "[1,2]", `["a","b"]`)
	add("b", nil)
	lists := labtest.LoadAs[[]int, []string](t, d.path(caseFile))
	assert.Equal(t, []any{[]int{1, 2}, []string{"a", "b"}}, []any{lists[0].Input, lists[0].Expected})
}

func TestANewCaseKeepsItsFiles(t *testing.T) {
	d, pdf := newDesk(t), []byte("%PDF-1.4\n%%EOF\n")
	file, err := media.New(pdf)
	require.NoError(t, err)
	type input struct{ Scan media.File }
	run := sample.Run(t, record.Plan{Name: "TestBot_a"}, 1, func(int) record.Case {
		c := sample.Call("a", record.Passed)
		c.Input, c.Actual, c.Media = record.Text(input{file}), record.Text(file), []string{file.SHA256()}
		return c
	})
	add := func() string {
		d.save("a.json", sample.Concluded(run))
		return d.post("/case?id=a.json", map[string]any{"section": "TestBot_a", "case": "a", "name": "b"}).Body.String()
	}
	assert.Contains(t, add(), "lacks a file")

	run.Media = []record.File{{SHA256: file.SHA256(), Type: file.Type(), Data: pdf}}
	add()
	cases := labtest.LoadAs[input, media.File](t, d.path(caseFile))
	assert.Equal(t, []media.File{file, file}, []media.File{cases[0].Input.Scan, cases[0].Expected})
}

func TestANewCaseSpoilsNoDataset(t *testing.T) {
	d, add := withOutput(t, "in", "out")
	const edited = `{"name": "old", "input": "q", "expected": "a", "by": "me"}` // with no end of line
	d.write(caseFile, edited)
	assert.Contains(t, add("old", nil), `line 1 has a case named "old"`)
	assert.Contains(t, add(" ", nil), "give the case a name")
	assert.Contains(t, add("new", new("")), "its right answer")
	assert.Equal(t, edited, d.read(caseFile))
	add("new", nil)
	assert.Len(t, labtest.Load(t, d.path(caseFile)), 2)

	d.write(caseFile, "name,input\n")
	assert.Contains(t, add("newer", nil), "line 1 is no case")
	require.NoError(t, os.Remove(d.path(caseFile)))
	if os.Symlink(d.path("go.mod"), d.path(caseFile)) == nil {
		assert.Contains(t, add("newer", nil), "not a regular file")
	}
}
