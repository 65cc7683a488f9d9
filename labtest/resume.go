package labtest

import (
	"cmp"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"reflect"
	"sync"
	"time"

	"github.com/go-json-experiment/json"

	"github.com/golabtest/go-labtest/internal/record"
	"github.com/golabtest/go-labtest/internal/stream"
	"github.com/golabtest/go-labtest/labtest/trace"
)

// earlierCalls holds the completed calls of LABTEST_RESUME's file for one lane.
type earlierCalls map[earlierKey]earlierCall

type earlierKey struct {
	name  string
	trial int
}

type earlierCall struct {
	run *record.Run
	at  int
}

// resumed reads each file once, however many tests resume from it. Its spool
// lasts as long as the process.
var resumed sync.Map // by path

func readResumed(path string) (*record.Report, *record.Spool, error) {
	type file struct {
		report *record.Report
		spool  *record.Spool
	}
	read, _ := resumed.LoadOrStore(path, sync.OnceValues(func() (file, error) {
		spool := new(record.Spool)
		report, err := stream.ReadFile(findUpward(path), spool)
		return file{report, spool}, err
	}))
	f, err := read.(func() (file, error))()
	return f.report, f.spool, err
}

// findUpward looks for a relative path from the package's folder, where go test
// runs a test, up to the root of its module, where the user probably stands.
func findUpward(path string) string {
	dir, err := os.Getwd()
	for err == nil && !filepath.IsAbs(path) {
		if _, err := os.Stat(filepath.Join(dir, path)); err == nil {
			return filepath.Join(dir, path)
		}
		if _, err := os.Stat(filepath.Join(dir, "go.mod")); err == nil || dir == filepath.Dir(dir) {
			break
		}
		dir = filepath.Dir(dir)
	}
	return path
}

func (l *lane[I, O]) readEarlier() error {
	s, now := l.stage, l.run
	if s.settings.Resume == "" || s.bench != nil || s.settings.UpdateGoldens {
		return nil
	}
	report, spool, err := readResumed(s.settings.Resume)
	if err != nil {
		return fmt.Errorf("LABTEST_RESUME: %w", err)
	}
	l.spool = spool
	for _, old := range report.Runs {
		if old.Name == "" || now.Package != "" && old.Package != now.Package {
			continue
		}
		if old.Binary != now.Binary || now.Binary == "" {
			return fmt.Errorf("LABTEST_RESUME: %s was made by a different test binary, and old results cannot vouch for changed code: run the same commit with the same build flags, or unset the variable", s.settings.Resume)
		}
		if old.Name != now.Name || old.Ordinal != now.Ordinal || old.Agent != now.Agent || old.Kind != now.Kind {
			continue
		}
		if !maps.Equal(old.Tags, now.Tags) {
			return fmt.Errorf("LABTEST_RESUME: the run in %s has the tags %v and this one has %v: use the same settings, or unset the variable", s.settings.Resume, old.Tags, now.Tags)
		}
		for at, o := range old.Cases {
			if !o.Status.Completed() || o.Updated || o.Replayed && s.settings.Replay == "live" {
				continue
			}
			if l.earlier == nil {
				l.earlier = earlierCalls{}
			}
			// Of runs repeated by -count the worst is kept, so that wrong stays wrong.
			key := earlierKey{o.Name, o.Trial}
			if other, ok := l.earlier[key]; !ok || o.Score < other.run.Cases[other.at].Score {
				l.earlier[key] = earlierCall{old, at}
			}
		}
	}
	return nil
}

// reuse fills a slot from the earlier run, if the case was finished there and
// has not changed since.
func (l *lane[I, O]) reuse(slot int) bool {
	if l.earlier == nil {
		return false
	}
	var now record.Outcome
	var result CaseResult
	l.describe(slot, &now, &result)
	earlier, ok := l.earlier[earlierKey{now.Name, now.Trial}]
	if !ok {
		return false
	}
	old := earlier.run.Case(earlier.at)
	if old.Fingerprint != now.Fingerprint || old.Metadata != now.Metadata || l.spool.Err() != nil {
		return false
	}
	o := old.Outcome
	o.Index, o.Subtest, o.Tags, o.Baseline, o.Changed, o.Reused = now.Index, now.Subtest, now.Tags, now.Baseline, now.Changed, true
	result.Actual, result.actualText = textValue[O](old.Actual), old.Actual
	result.Reason, result.wrongTurn, result.Latency = old.Reason, old.WrongTurn, time.Duration(o.LatencyMS*float64(time.Millisecond))
	result.Trace = &trace.Trace{
		ToolCalls: convert(old.ToolCalls, func(c record.ToolCall) trace.ToolCall { return trace.ToolCall(c) }),
		Documents: convert(old.Documents, func(d record.Document) trace.Document { return trace.Document(d) }),
		Turns:     convert(old.Turns, func(t record.Turn) trace.Turn { return trace.Turn(t) }),
		Usage:     trace.Usage(*cmp.Or(o.Usage, &record.Usage{})),
	}
	l.grade(&o, &result)
	l.run.Cases[slot], l.results[slot] = o, result
	return true
}

// textValue undoes valueText as far as it can: what JSON cannot hold stays zero.
func textValue[T any](text string) (v T) {
	if b, ok := any(&v).(*[]byte); ok {
		*b = []byte(text)
	} else if rv := reflect.ValueOf(&v).Elem(); rv.Kind() == reflect.String {
		rv.SetString(text)
	} else if json.Unmarshal([]byte(text), &v, record.JSON) != nil {
		if s, ok := any(text).(T); ok {
			return s
		}
	}
	return v
}
