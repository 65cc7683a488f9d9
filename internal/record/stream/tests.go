package stream

import (
	"bytes"
	"maps"
	"regexp"
	"slices"
	"strings"

	"github.com/golabtest/go-labtest/internal/record"
	"github.com/golabtest/go-labtest/scenario"
)

// A pkg is one execution of a test binary.
type pkg struct {
	key, name string
	output    output // printed outside any test
	open      map[string]*test
	last      *test
	echo      *test   // a benchmark whose failure was the last thing said
	failed    []*test // in the order of their ends, so subtests before parents
	shuffle   string  // words that give the seed of -shuffle
	// goldens holds the golden files that were changed, by top-level test.
	goldens map[string][]string

	inFraming   bool // the next output continues a line that is left out
	gap         bool // an event is missing
	finished    bool // the binary printed its own last word, PASS or FAIL
	typed       bool // its output events say what kind they are
	cached      bool
	interrupted bool
}

// A test is one attempt at a test, a benchmark or a subtest.
type test struct {
	key       string
	output    output
	runs      []*record.Arrival
	undecided bool  // it announced that it fails only for an inconclusive run
	parent    *test // set once it has failed
	blamed    bool  // a subtest failed
	erred     bool  // it is known to have called t.Error or t.Fatal
	noticed   bool  // its output may hold a notice
	again     bool  // a benchmark that has failed before
}

func (t *test) name() string { return escaped(t.key).String() }

// A benchmark that succeeds has no event for its end.
func (t *test) benchmark() bool { return strings.HasPrefix(t.key, "Benchmark") }

func (p *pkg) test(key escaped) *test {
	if p.last == nil || p.last.key != string(key) {
		p.last = p.open[string(key)]
	}
	return p.last
}

// testOf returns an open test, which it starts if the stream has not.
func (f *follower) testOf(p *pkg, key escaped) *test {
	if p.test(key) == nil && !f.start(p, string(key)).benchmark() {
		p.gap = true
	}
	return p.last
}

func (f *follower) start(p *pkg, key string) *test {
	if old := p.open[key]; old != nil && !old.benchmark() {
		p.gap = true
	}
	var t *test
	if n := len(f.free) - 1; n >= 0 {
		t, f.free = f.free[n], f.free[:n]
	} else {
		t = new(test)
	}
	*t = test{key: key, output: output{head: t.output.head[:0]}}
	p.open[key], p.last = t, t
	return t
}

// How the go command says that a test binary died of Ctrl-C or was told to stop.
var interruption = regexp.MustCompile(
	`^(signal: (interrupt|terminated)|exit status (0xc000013a|3221225786|130))\\n$`)

// How the runtime says that it ends a program.
var crash = regexp.MustCompile(`(?m)^(panic: |fatal error: |WARNING: DATA RACE)`)

func (p *pkg) print(e *event) {
	text := e.Output
	p.typed = p.typed || e.OutputType != nil
	if p.inFraming || isFraming(text) {
		p.inFraming = !endsLine(text)
		return
	}
	p.echo = nil
	if text.hasPrefix("signal: ") || text.hasPrefix("exit status ") {
		p.interrupted = interruption.Match(text)
	}
	if len(e.Test) > 0 {
		if t := p.test(e.Test); t != nil {
			t.output.add(text)
			t.noticed = t.noticed || bytes.Contains(text, []byte(": "+noticeStart))
			t.erred = t.erred || e.OutputType.hasPrefix("error")
			return
		}
	}
	switch {
	case string(text) == `PASS\n` || string(text) == `FAIL\n`:
		p.finished = true
	case text.hasPrefix(`ok  \t`):
		p.cached = p.cached || bytes.Contains(text, []byte(`\t(cached)`))
	case text.hasPrefix("-test.shuffle "):
		p.shuffle = " (under -shuffle=" + strings.TrimSpace(text[len("-test.shuffle "):].String()) + ")"
	case text.hasPrefix(record.GoldenRemoved):
		p.noteGolden("", strings.TrimSpace(text[len(record.GoldenRemoved):].String()))
	case !text.hasPrefix(`FAIL\t`):
		p.output.add(text)
	}
}

// On a later -count a benchmark fails twice over, the second time with its
// GOMAXPROCS added unless that is 1.
var procsSuffix = regexp.MustCompile(`^(Benchmark.*)-\d+$`)

func (f *follower) endTest(p *pkg, e *event) {
	key := e.Test
	if p.test(key) == nil {
		if m := procsSuffix.FindSubmatch(key); m != nil && p.test(m[1]) != nil {
			key = m[1]
		}
	}
	t := f.testOf(p, key)
	if t == p.echo {
		p.echo = nil
		return
	}
	delete(p.open, t.key)
	p.last = nil
	// A failed test that made no run is shown with all its output.
	if string(e.Action) != "fail" || len(t.runs) > 0 {
		f.keepNotices(p, t)
	}
	switch string(e.Action) {
	case "fail":
		f.report.Tests.Failed++
		p.fail(t)
		if t.benchmark() {
			p.echo = f.start(p, t.key)
			p.echo.again = true
		}
	case "skip":
		f.report.Tests.Skipped++
		// labtest itself skips a benchmark whose run had nothing to do.
		if f.watcher.Skipped != nil && (!t.benchmark() || len(t.runs) == 0) {
			f.watcher.Skipped(Skip{p.name, t.name(), t.output.String()})
		}
		f.recycle(t)
	default:
		f.report.Tests.Passed++
		f.recycle(t)
	}
	if f.watcher.Tests != nil {
		f.watcher.Tests(f.report.Tests)
	}
}

func (f *follower) recycle(t *test) {
	if !t.blamed && len(f.free) < 64 {
		f.free = append(f.free, t)
	}
}

func (p *pkg) fail(t *test) {
	// A name may hold slashes of its own, so the parent is the nearest open test.
	for key := t.key; t.parent == nil && strings.Contains(key, "/"); {
		key = key[:strings.LastIndexByte(key, '/')]
		t.parent = p.open[key]
	}
	if t.parent != nil {
		t.parent.blamed = true
	}
	if t.benchmark() {
		// After its first result, a benchmark's output is put down to the package.
		t.output.add(p.output.head)
		p.output.head = nil
	}
	p.failed = append(p.failed, t)
}

// endPackage turns what went wrong in a package into problems. The event is nil
// if the stream has none for the package's end.
func (f *follower) endPackage(p *pkg, e *event) {
	delete(f.packages, p.key)
	f.last = nil
	shown := f.failedTests(p)
	f.changedGoldens(p)

	var unfinished []string
	var printed strings.Builder
	for _, key := range slices.Sorted(maps.Keys(p.open)) {
		t := p.open[key]
		own, _ := t.ownOutput()
		switch {
		case !t.benchmark():
			unfinished = append(unfinished, t.name())
			printed.WriteString(own)
		case !p.finished:
			printed.WriteString(own)
		case !t.again:
			f.report.Tests.Passed++
		}
	}
	problem := func(v scenario.Verdict, note string) {
		if len(unfinished) > 0 {
			note += ": " + record.List(unfinished) + " never ended"
		}
		output := printed.String() + p.output.String()
		f.problem(record.Problem{Verdict: v, Note: note, Package: p.name, Output: output})
	}
	failed := e != nil && string(e.Action) == "fail"
	explained := len(unfinished) == 0 && (shown || p.finished && len(p.failed) > 0) &&
		!crash.MatchString(p.output.String())
	switch {
	case e == nil:
		problem(scenario.Inconclusive, "the stream is cut short in "+p.name)
	case failed && len(e.FailedBuild) > 0:
		if b := f.builds[string(e.FailedBuild)]; b == nil || !b.failed {
			problem(scenario.Fail, p.name+" did not build")
		}
	case failed && p.interrupted:
		problem(scenario.Inconclusive, p.name+" was interrupted")
	case failed && !explained:
		problem(scenario.Fail, p.name+" failed")
	case len(unfinished) > 0 || p.gap:
		problem(scenario.Inconclusive, "the stream lacks events of "+p.name)
	}
	p.open, p.failed, p.output = nil, nil, output{}
}
