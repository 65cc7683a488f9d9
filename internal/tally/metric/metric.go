// Package metric is the one table of what each metric of an eval is. Whoever
// needs to know a unit, a direction or a range asks here, and never guesses from
// a name.
package metric

import (
	"strconv"
	"strings"
)

// Unit says what a metric's numbers are, and so their range and how to write them.
type Unit int

// The units. A metric that is not in the table, such as a scenario's, is Plain.
const (
	Plain       Unit = iota
	Share            // from 0 to 1
	Agreement        // from -1 to 1
	Difference       // between two shares, from -1 to 1
	Probability      // a p-value
	Count
	Tokens
	Dollars
	Milliseconds
	PerSecond
)

// Direction says which way a metric is better.
type Direction int

// The directions.
const (
	Lower   Direction = -1
	Neither Direction = 0
	Higher  Direction = 1
)

// Needs says what a run must have for a metric to be measured.
type Needs int

// What a metric may need.
const (
	Nothing    Needs = iota
	Scores           // Eval or Compare
	Trials           // at least K of them
	Reference        // Compare
	Classifier       // a scorer that gives a label
	Reader           // a scorer that looks for an answer
	Throughput       // Benchmark with Concurrency
	Labels           // the option Labels
	ReadOnly         // no gate can be set on it
)

// Kind is a row of the table.
type Kind struct {
	Unit   Unit
	Better Direction
	Needs  Needs
	// Quality is set if the metric is about how right the answers are. A gate on
	// such a metric makes wrong answers data.
	Quality bool
	// Mean is set for a mean over cases, which has an interval.
	Mean bool
}

// Metric is a metric's name, taken apart.
type Metric struct {
	Kind
	Name string
	// Base is its row in the table: "score" for score.tone[topic=tax], "pass@"
	// for pass@3, and "recall" for recall[spam].
	Base       string
	Part       string // in score.<name>
	Tag, Value string // in score[tag=value]
	Label      string // in precision[label], recall[label] and f1[label]
	K          int    // in pass@k and pass^k
}

var (
	mean     = Kind{Share, Higher, Scores, true, true}
	chance   = Kind{Share, Higher, Trials, true, true}
	share    = Kind{Share, Higher, Scores, true, false}
	byLabel  = Kind{Share, Higher, Classifier, true, false}
	diffEnd  = Kind{Difference, Higher, Reference, true, false}
	duration = Kind{Unit: Milliseconds, Better: Lower}
)

type row struct {
	Kind
	bases []string
}

var table = []row{
	{mean, []string{"score", "pass_rate"}},
	{share, []string{"score_low", "score_high"}},
	{Kind{Share, Higher, Labels, true, true}, []string{"score_corrected"}},
	{Kind{Share, Higher, Labels, true, false}, []string{"score_corrected_low", "score_corrected_high"}},
	{Kind{Count, Higher, Scores, true, false}, []string{"passed"}},
	{chance, []string{"pass@", "pass^"}},
	{Kind{Difference, Higher, Reference, true, true}, []string{"diff"}},
	{diffEnd, []string{"diff_low", "diff_high"}},
	{Kind{Count, Higher, Reference, true, false}, []string{"wins"}},
	{Kind{Count, Lower, Reference, true, false}, []string{"losses"}},
	{Kind{Probability, Neither, Reference, true, false}, []string{"p"}},
	{byLabel, []string{"accuracy", "macro_precision", "macro_recall", "macro_f1", "precision", "recall", "f1"}},
	{Kind{Agreement, Higher, Classifier, true, false}, []string{"kappa"}},
	{Kind{Unit: Count, Better: Lower, Needs: Reader}, []string{"unreadable"}},
	{Kind{Unit: Count}, []string{"cases", "calls"}},
	{Kind{Unit: Count, Better: Lower}, []string{"errors", "model_calls", "tool_calls", "tool_errors"}},
	{Kind{Unit: Tokens, Better: Lower}, []string{"tokens_in", "tokens_out"}},
	{Kind{Unit: Tokens}, []string{"tokens_cached"}},
	{Kind{Unit: Dollars, Better: Lower}, []string{"cost_usd"}},
	{Kind{Unit: Tokens, Better: Lower, Needs: Scores}, []string{"judge_tokens_in", "judge_tokens_out"}},
	{Kind{Unit: Dollars, Better: Lower, Needs: Scores}, []string{"judge_cost_usd"}},
	{duration, times("latency")},
	{duration, times("first_token")},
	{Kind{Unit: PerSecond, Better: Higher, Needs: Throughput}, []string{"calls_per_s"}},
	{Kind{Unit: Difference, Better: Higher, Needs: ReadOnly}, []string{"baseline_diff"}},
	{Kind{Unit: Count, Needs: ReadOnly}, []string{"updated", "unrecorded", "panics"}},
}

func times(of string) (names []string) {
	for _, what := range []string{"avg", "min", "max", "p50", "p95", "p99"} {
		names = append(names, of+"_"+what+"_ms")
	}
	return names
}

var kinds = func() map[string]Kind {
	kinds := map[string]Kind{}
	for _, r := range table {
		for _, base := range r.bases {
			kinds[base] = r.Kind
		}
	}
	return kinds
}()

// Of returns what a metric is. Base is empty if no eval gives such a metric.
func Of(name string) Metric {
	m := Metric{Name: name}
	base, inside, bracketed := strings.Cut(name, "[")
	inside = strings.TrimSuffix(inside, "]")
	if part, ok := strings.CutPrefix(base, "score."); ok {
		base, m.Part = "score", part
	}
	wellFormed := !bracketed
	switch trials := len("pass@"); {
	case base == "score" && bracketed:
		m.Tag, m.Value, wellFormed = strings.Cut(inside, "=")
	case base == "precision" || base == "recall" || base == "f1":
		m.Label, wellFormed = inside, bracketed
	case strings.HasPrefix(base, "pass@") || strings.HasPrefix(base, "pass^"):
		m.K, _ = strconv.Atoi(base[trials:])
		base, wellFormed = base[:trials], wellFormed && m.K > 0
	}
	kind, known := kinds[base]
	if !known || !wellFormed {
		return Metric{Name: name}
	}
	m.Kind, m.Base = kind, base
	return m
}

// Bases returns the rows of the table in its order, the most telling first.
func Bases() (bases []string) {
	for _, r := range table {
		bases = append(bases, r.bases...)
	}
	return bases
}

// Covers reports whether a case with these tags is in the metric's slice. A
// metric with no slice covers every case.
func (m Metric) Covers(tags map[string]string) bool {
	value, tagged := tags[m.Tag]
	return m.Tag == "" || tagged && value == m.Value
}

// Timed reports whether the metric depends on how long the agent takes.
func (k Kind) Timed() bool { return k.Unit == Milliseconds || k.Unit == PerSecond }

// Slice returns the name of a score's mean over the cases with a tag.
func Slice(score, tag, value string) string { return score + "[" + tag + "=" + value + "]" }
