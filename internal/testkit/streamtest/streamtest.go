// Package streamtest writes streams as go test -json does, for tests that need
// more of them than real processes could make in time.
package streamtest

import (
	"encoding/json"
	"fmt"
	"hash/fnv"
	"io"
	"slices"
	"strings"
	"time"

	"github.com/golabtest/go-labtest/internal/record"
	"github.com/golabtest/go-labtest/internal/tally"
	"github.com/golabtest/go-labtest/scenario"
)

// Package is the package of every stream.
const Package = "example.com/shop/bot"

// A Stream is the events of one package.
type Stream struct {
	w      io.Writer
	failed bool
}

// Text returns the stream of a package whose tests are those that fill writes.
func Text(fill func(*Stream)) string {
	var b strings.Builder
	Write(&b, fill)
	return b.String()
}

// Of returns the stream of a package with a test for each run.
func Of(runs ...*record.Run) string {
	return Text(func(s *Stream) {
		for _, r := range runs {
			s.Eval(r)
		}
	})
}

// Write is [Text] for a stream too large for memory.
func Write(w io.Writer, fill func(*Stream)) {
	s := &Stream{w: w}
	s.event(event{Action: "start"})
	fill(s)
	if s.failed {
		s.Print("", "FAIL\n", "FAIL\t"+Package+"\t0.1s\n")
		s.event(event{Action: "fail", Elapsed: 0.1})
	} else {
		s.Print("", "PASS\n", "ok  \t"+Package+"\t0.1s\n")
		s.event(event{Action: "pass", Elapsed: 0.1})
	}
}

type event struct {
	Time               string
	Action, Package    string
	Test               string  `json:",omitempty"`
	Elapsed            float64 `json:",omitempty"`
	Output, Key, Value string  `json:",omitempty"`
}

func (s *Stream) event(e event) {
	e.Time, e.Package = "2030-05-06T07:08:09.123456789Z", Package
	if err := json.NewEncoder(s.w).Encode(e); err != nil {
		panic(err)
	}
}

// Print adds output, in pieces as large as the go command's.
func (s *Stream) Print(test string, lines ...string) {
	for _, line := range lines {
		for piece := range slices.Chunk([]byte(line), 1024) {
			s.event(event{Action: "output", Test: test, Output: string(piece)})
		}
	}
}

// Start starts a test.
func (s *Stream) Start(test string) {
	s.event(event{Action: "run", Test: test})
	s.Print(test, "=== RUN   "+test+"\n")
}

// End ends a test with the action pass, fail or skip.
func (s *Stream) End(test, action string) {
	s.failed = s.failed || action == "fail"
	s.Print(test, fmt.Sprintf("--- %s: %s (0.01s)\n", strings.ToUpper(action), test))
	s.event(event{Action: action, Test: test, Elapsed: 0.01})
}

// Test adds an ordinary test.
func (s *Stream) Test(test, action string, lines ...string) {
	s.Start(test)
	s.Print(test, lines...)
	s.End(test, action)
}

// Attr adds an attribute, and the line that repeats it.
func (s *Stream) Attr(test, key, value string) {
	s.event(event{Action: "attr", Test: test, Key: key, Value: value})
	s.Print(test, "=== ATTR  "+test+" "+key+" "+value+"\n")
}

// Record adds the records of a run to its test, which has started.
func (s *Stream) Record(r *record.Run) {
	planned := &record.Run{Plan: r.Plan}
	planned.Tags = r.Tags
	w, err := record.NewWriter(planned, func(key, value string) { s.Attr(r.Name, key, value) })
	if err != nil {
		panic(err)
	}
	for i := range r.Cases {
		w.Case(new(r.Case(i)))
		w.Flush()
	}
	if err := w.Close(r); err != nil {
		panic(err)
	}
}

// Eval adds a test that makes one run, and ends as labtest would have it.
func (s *Stream) Eval(r *record.Run) {
	s.Start(r.Name)
	s.Record(r)
	if r.Verdict == scenario.Pass || r.Advisory || r.Excused {
		s.End(r.Name, "pass")
		return
	}
	if r.Verdict != scenario.Fail {
		s.Attr(r.Name, record.UndecidedKey, "1")
	}
	s.End(r.Name, "fail")
}

// Texts gives the text of each case from its outcome.
type Texts func(*record.Outcome) record.Detail

// Detail implements record.Details.
func (t Texts) Detail(o *record.Outcome) record.Detail { return t(o) }

// Run returns a concluded run under the gate "score >= 0.5", with a case for each
// letter of outcomes: p passes, w is wrong, and e is an error. The edits come
// before the verdict.
func Run(name, outcomes string, edits ...func(*record.Run)) *record.Run {
	r := &record.Run{Plan: record.Plan{
		Name: name, Package: Package, Kind: record.Eval, Agent: "bot", Binary: "b1", Dataset: "d1",
		Started: time.Date(2030, 5, 6, 7, 8, 9, 0, time.UTC),
		Total:   len(outcomes), Planned: len(outcomes), Trials: 1, Threshold: 1, Rules: []string{"score >= 0.5"},
	}}
	r.Details = Texts(func(o *record.Outcome) record.Detail {
		d := record.Detail{Input: "question " + o.Name, Expected: "right", Actual: "right"}
		if o.Status == record.Wrong {
			d.Actual = "mistaken"
		} else if o.Status != record.Passed {
			d.Actual, d.Error = "", "no connection"
		}
		return d
	})
	for i, letter := range outcomes {
		o := record.Outcome{Name: fmt.Sprint("c", i), Index: i, Status: record.Errored}
		o.Fingerprint = record.Digest(i + 1)
		if letter != 'e' {
			o.Status, o.Answered, o.LatencyMS = record.Wrong, true, float64(10+i%7)
		}
		if letter == 'p' {
			o.Status, o.Score = record.Passed, 1
		}
		r.Cases = append(r.Cases, o)
	}
	for _, edit := range edits {
		edit(r)
	}
	tally.Conclude(r)
	return r
}

// Shard is an edit for [Run] that keeps one shard of the cases.
func Shard(index, count int) func(*record.Run) {
	return func(r *record.Run) {
		r.Cases = slices.DeleteFunc(r.Cases, func(o record.Outcome) bool {
			h := fnv.New32a()
			h.Write([]byte(o.Name))
			return int(h.Sum32()%uint32(count)) != index
		})
		r.Shard, r.Planned = &record.Shard{Index: index, Count: count}, len(r.Cases)
	}
}

// Tag is an edit for [Run] that adds a tag.
func Tag(key, value string) func(*record.Run) {
	return func(r *record.Run) {
		if r.Tags == nil {
			r.Tags = map[string]string{}
		}
		r.Tags[key] = value
	}
}

// Advisory is an edit for [Run].
func Advisory(r *record.Run) { r.Advisory = true }
