package stream

import (
	"bufio"
	"bytes"
	"errors"
	"fmt"
	"io"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/golabtest/go-labtest/internal/record"
	"github.com/golabtest/go-labtest/internal/text/safetext"
	"github.com/golabtest/go-labtest/scenario"
)

// MaxLine is the length of the longest line of a stream. The go command writes
// none longer than about 25 KB, but for a compiler's message.
const MaxLine = 16 << 20

// ErrNoEvents is wrapped by the error for text that holds no event at all.
var ErrNoEvents = errors.New("neither the output of go test -json nor a JSON report")

// A Watcher follows a stream as it is read. Its functions, of which any may be nil,
// are called from the reading goroutine, and must copy what another is to look at.
type Watcher struct {
	Run     func(*record.Arrival) // something of a run has arrived
	Tests   func(record.Tests)    // a test has ended
	Skipped func(Skip)
}

// A Skip is a test or a subtest that skipped itself, and what it printed.
type Skip struct{ Package, Test, Output string }

// A follower is the state of one stream.
type follower struct {
	report  record.Report
	frames  *record.Reader
	watcher Watcher

	packages map[string]*pkg // those that have not ended
	last     *pkg
	builds   map[string]*build
	homes    map[*record.Arrival]*pkg

	events, line int
	damaged      []int  // the numbers of lines that are broken events
	foreign      string // the first line that is no event
	free         []*test
}

type build struct {
	output
	failed bool
}

// Follow reads a stream in UTF-8 to its end.
func Follow(r io.Reader, spool *record.Spool, watcher Watcher) (*record.Report, error) {
	f := &follower{
		frames: record.NewReader(spool), watcher: watcher,
		packages: map[string]*pkg{}, builds: map[string]*build{}, homes: map[*record.Arrival]*pkg{},
	}
	lines := bufio.NewScanner(r)
	lines.Buffer(make([]byte, 2*bufferSize), MaxLine)
	var e event
	for lines.Scan() {
		f.line++
		valid := e.parse(lines.Bytes())
		if !valid || len(e.Action) == 0 {
			f.stray(bytes.TrimSpace(lines.Bytes()), valid)
		} else if err := f.event(&e); err != nil {
			return nil, fmt.Errorf("line %d: %w", f.line, err)
		}
	}
	if err := lines.Err(); errors.Is(err, bufio.ErrTooLong) {
		return nil, fmt.Errorf("line %d is longer than %d MB, which no line of go test -json is",
			f.line+1, MaxLine>>20)
	} else if err != nil {
		return nil, err
	}
	if f.events == 0 && len(f.damaged) == 0 && f.foreign != "" {
		return nil, fmt.Errorf("%w (is -json missing?); it starts: %s", ErrNoEvents, safetext.Line(f.foreign))
	}
	f.finish()
	return &f.report, spool.Err()
}

// stray takes a line that is no event. With 2>&1, the go command's own messages
// come between the events, and are harmless. A broken event is not.
func (f *follower) stray(line []byte, validJSON bool) {
	start := line[:min(len(line), len(timePrefix))]
	startsAsEvent := strings.HasPrefix(timePrefix, string(start)) && (f.events > 0 || len(line) > 1)
	switch {
	case len(line) == 0:
	case !validJSON && (startsAsEvent || bytes.Contains(line, []byte(`"Action":`))):
		f.damaged = append(f.damaged, f.line)
	case f.foreign == "":
		f.foreign = safetext.Clip(string(line), 160)
	}
}

func (f *follower) event(e *event) error {
	f.events++
	if f.report.Started.IsZero() && e.Time != nil {
		f.report.Started, _ = time.Parse(time.RFC3339Nano, string(e.Time))
	}
	if e.Action.hasPrefix("build-") {
		f.build(e)
		return nil
	}
	p := f.pkg(e)
	switch string(e.Action) {
	case "output":
		p.print(e)
	case "run":
		f.start(p, string(e.Test))
	case "attr":
		return f.attr(p, e)
	case "pass", "fail", "skip":
		if len(e.Test) == 0 {
			f.endPackage(p, e)
		} else {
			f.endTest(p, e)
		}
	}
	return nil
}

func (f *follower) build(e *event) {
	b := f.builds[string(e.ImportPath)]
	if b == nil {
		b = new(build)
		f.builds[string(e.ImportPath)] = b
	}
	b.add(e.Output)
	if string(e.Action) == "build-fail" {
		name, _, _ := strings.Cut(e.ImportPath.String(), " ")
		f.problem(record.Problem{
			Verdict: scenario.Fail, Note: name + " did not build", Package: name, Output: b.String(),
		})
		*b = build{failed: true}
	}
}

// pkg returns the package of an event, starting it if need be.
func (f *follower) pkg(e *event) *pkg {
	p := f.last
	if p == nil || p.key != string(e.Package) {
		p = f.packages[string(e.Package)]
	}
	starts := string(e.Action) == "start"
	if p != nil && starts {
		f.endPackage(p, nil)
	}
	if p == nil || starts {
		p = &pkg{key: string(e.Package), name: e.Package.String(), gap: !starts}
		p.open, p.goldens = map[string]*test{}, map[string][]string{}
		f.packages[p.key] = p
	}
	f.last = p
	return p
}

func (f *follower) problem(p record.Problem) { f.report.Problems = append(f.report.Problems, p) }

func (f *follower) finish() {
	for _, key := range slices.Sorted(maps.Keys(f.packages)) {
		f.endPackage(f.packages[key], nil)
	}
	if n := len(f.damaged); n > 0 {
		note := fmt.Sprintf("line %d of the stream is damaged or cut short", f.damaged[0])
		if n > 1 {
			note += fmt.Sprintf(", and so are %d more", n-1)
		}
		f.problem(record.Problem{Verdict: scenario.Inconclusive, Note: note})
	} else if f.events == 0 {
		const note = "the stream is empty: go test did not start, or wrote elsewhere"
		f.problem(record.Problem{Verdict: scenario.Inconclusive, Note: note})
	}
	f.collectRuns()
	f.report.Conclude()
}
