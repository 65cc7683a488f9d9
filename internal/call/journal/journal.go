// Package journal collects the reports of what an agent did in one call, and
// builds its steps from them.
//
// Several witnesses may report the same event: the agent by hand, its spans,
// and its model traffic. A [Journal] only notes each report, which is quick.
// [Build] works out later which of them are one event, and counts that once.
//
// It imports only the standard library, because it may sit in production code.
package journal

import (
	"cmp"
	"context"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"github.com/golabtest/go-labtest/internal/record/steps"
)

var epoch = time.Now()

// clock is the time since epoch. It is never 0, which stands for unknown.
func clock() time.Duration { return cmp.Or(time.Since(epoch), 1) }

var lastReading atomic.Int64

// Now reads the clock on which reports are timed. Where that stands still
// between readings, as on Windows, each gains a nanosecond to keep their order.
func Now() time.Duration {
	for {
		last, now := time.Duration(lastReading.Load()), clock()
		if now <= last && last-now < time.Millisecond {
			now = last + 1
		}
		if lastReading.CompareAndSwap(int64(last), int64(now)) {
			return now
		}
	}
}

// At returns t on the clock of [Now], or 0 for the zero time.
func At(t time.Time) time.Duration {
	if t.IsZero() {
		return 0
	}
	return cmp.Or(t.Sub(epoch), 1)
}

// A Journal is a context that collects the reports made through it. They also
// reach every Journal further up.
type Journal struct {
	context.Context
	start time.Duration

	mu  sync.Mutex
	log *log // nil until something is reported, which keeps a plain call cheap
}

type log struct {
	entries    []*Entry
	byHand     Spending
	firstToken time.Duration
	shifts     shifts
	pool       Pool
	unread     int // bytes that entries hold until they are asked for their report
}

// Open makes j a Journal under ctx. It takes j so that a caller can embed one.
func (j *Journal) Open(ctx context.Context) { j.Context, j.start = ctx, clock() }

type (
	journalKey struct{}
	entryKey   struct{}
)

// Value implements [context.Context].
func (j *Journal) Value(key any) any {
	if key == (journalKey{}) {
		return j
	}
	return j.Context.Value(key)
}

// From returns the nearest Journal of ctx, or nil outside an eval.
func From(ctx context.Context) *Journal {
	j, _ := ctx.Value(journalKey{}).(*Journal)
	return j
}

// Hide returns a context through which no report reaches the journals above it.
func Hide(ctx context.Context) context.Context {
	return context.WithValue(ctx, journalKey{}, (*Journal)(nil))
}

// write changes the log of each journal of ctx, from the nearest outwards.
func write(ctx context.Context, change func(*log)) {
	for j := From(ctx); j != nil; j = From(j.Context) {
		j.mu.Lock()
		if j.log == nil {
			j.log = new(log)
		}
		change(j.log)
		j.mu.Unlock()
	}
}

// A Reporter gives what is known so far of one event. It may be asked at any
// time, from any goroutine, so slow work such as parsing can wait until then.
type Reporter interface{ Report() Report }

// An Entry is the place of one event in the journals of a context.
type Entry struct {
	reporter Reporter
	parent   *Entry
	span     string // its id, if it is a span of a tracing library
	inSpan   string // the id of such a span around it
}

// Add notes an event that starts now. Outside an eval it returns nil.
func Add(ctx context.Context, r Reporter) *Entry { return AddSpan(ctx, "", r) }

// AddSpan is [Add] for a span of a tracing library, whose children are known by
// its id; see [FindSpansWith].
func AddSpan(ctx context.Context, id string, r Reporter) *Entry {
	if From(ctx) == nil {
		return nil
	}
	e := &Entry{reporter: r, span: id}
	e.parent, _ = ctx.Value(entryKey{}).(*Entry)
	if find := spanFinder.Load(); find != nil {
		e.inSpan = (*find)(ctx)
	}
	write(ctx, func(l *log) { l.entries = append(l.entries, e) })
	return e
}

// Within returns a context whose reports are children of e.
func (e *Entry) Within(ctx context.Context) context.Context {
	return context.WithValue(ctx, entryKey{}, e)
}

var spanFinder atomic.Pointer[func(context.Context) string]

// FindSpansWith sets how to get the id of the span that a context is in. A
// tracing library makes its own contexts, so [Entry.Within] cannot serve.
func FindSpansWith(find func(context.Context) string) { spanFinder.Store(&find) }

// Spend changes what the agent says that it spent.
func Spend(ctx context.Context, change func(*Spending)) {
	write(ctx, func(l *log) { change(&l.byHand) })
}

// FirstToken notes that a token has just come, unless one came before.
func FirstToken(ctx context.Context) {
	write(ctx, func(l *log) {
		if l.firstToken == 0 {
			l.firstToken = clock() + l.shifts.total()
		}
	})
}

// Replayed notes that work which first took d was just served from a recording.
func Replayed(ctx context.Context, d time.Duration) {
	write(ctx, func(l *log) { l.shifts = append(l.shifts, shift{Now(), l.shifts.total() + d}) })
}

// shifts is the replayed time so far, at each moment when it grew. Adding it to
// a reading of the clock gives the time as it was when recorded.
type shifts []shift

type shift struct{ at, total time.Duration }

func (s shifts) total() time.Duration {
	if len(s) == 0 {
		return 0
	}
	return s[len(s)-1].total
}

func (s shifts) apply(t time.Duration) time.Duration {
	if t == 0 {
		return 0
	}
	n, _ := slices.BinarySearchFunc(s, t+1, func(s shift, t time.Duration) int { return cmp.Compare(s.at, t) })
	return t + s[:n].total()
}

// PoolOf returns the Pool for the messages that are reported through ctx, which
// must have a Journal. It is that of the outermost, so that all can share it.
func PoolOf(ctx context.Context) (pool *Pool) {
	write(ctx, func(l *log) { pool = &l.pool })
	return pool
}

// Holding notes that an entry keeps size bytes until it is asked for its report.
// Each request of a conversation repeats the ones before, so when they pile up
// they are read in the background, which leaves one copy of each message.
func Holding(ctx context.Context, size int) {
	const most = 8 << 20
	write(ctx, func(l *log) {
		if l.unread += size; l.unread < most {
			return
		}
		l.unread = 0
		go func(entries []*Entry) {
			for _, e := range entries {
				e.reporter.Report()
			}
		}(l.entries)
	})
}

// Summary is what a journal comes to.
type Summary struct {
	Steps      []steps.Step
	Usage      steps.Usage
	FirstToken time.Time
	Replayed   time.Duration
}

// Empty reports whether nothing has been reported.
func (j *Journal) Empty() bool {
	j.mu.Lock()
	defer j.mu.Unlock()
	return j.log == nil
}

// Summary returns what has been reported so far.
func (j *Journal) Summary() Summary {
	j.mu.Lock()
	l := j.log
	if l == nil {
		j.mu.Unlock()
		return Summary{}
	}
	entries, byHand, first, shifts := l.entries, l.byHand, l.firstToken, l.shifts
	j.mu.Unlock()

	if first == 0 && shifts == nil {
		if list, ok := plainSteps(entries, j.start); ok {
			return Summary{Steps: list, Usage: meter(nil, Setting{ByHand: byHand})}
		}
	}
	reports := reportsOf(entries)
	var firstSeen time.Duration
	for i := range reports {
		r := &reports[i]
		if r.End == 0 {
			r.End = Now() // it has lasted until now, as when a case times out
		}
		r.Start, r.End, r.FirstToken = shifts.apply(r.Start), shifts.apply(r.End), shifts.apply(r.FirstToken)
		if r.FirstToken != 0 && (firstSeen == 0 || r.FirstToken < firstSeen) {
			firstSeen = r.FirstToken
		}
	}
	s := Summary{Replayed: shifts.total()}
	prices, _ := j.Value(pricesKey{}).(map[string]Price)
	s.Steps, s.Usage = Build(reports, Setting{Start: j.start, ByHand: byHand, Prices: prices})
	if first == 0 && firstSeen != 0 {
		first = j.start + (firstSeen - j.start).Round(time.Microsecond)
	}
	if first != 0 {
		s.FirstToken = epoch.Add(first)
	}
	return s
}

// reportsOf asks each entry for its report, and links that to its parent's.
func reportsOf(entries []*Entry) []Report {
	reports := make([]Report, len(entries))
	places, spans := map[*Entry]int{}, map[string]int{} // from 1
	for i, e := range entries {
		if spans[e.span] > 0 { // several processors were given the same span
			reports[i].Parent = steps.NoParent
			continue
		}
		reports[i] = e.reporter.Report()
		// Of two things around it, the one that started later is the inner.
		reports[i].Parent = max(places[e.parent], spans[e.inSpan]) - 1
		if places[e] = i + 1; e.span != "" {
			spans[e.span] = i + 1
		}
	}
	return reports
}
