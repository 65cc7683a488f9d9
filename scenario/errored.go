package scenario

import (
	"fmt"
	"math"
	"regexp"
)

// errored describes the calls of an eval that did not complete. A scenario may
// return an eval's metrics, and those calls could have moved them. The eval knew
// how far; all that is left here is the counts, so these bounds are wider.
type errored struct{ errors, calls float64 }

// ofEval knows an eval's metrics by the three counts that it always gives.
func ofEval(m Metrics) bool {
	return m.Float("errors") >= 0 && m.Float("calls") > 0 && m.Float("cases") > 0
}

func erroredCalls(m Metrics) errored {
	if !ofEval(m) {
		return errored{}
	}
	return errored{m.Float("errors"), m.Float("calls")}
}

// unjudged says why no gate can read m, if it is from an eval that accepted its
// outputs as golden files and so gave each a perfect score.
func unjudged(m Metrics) string {
	switch e := erroredCalls(m); {
	case !ofEval(m) || !(m.Float("updated") > 0):
		return ""
	case e.errors > 0:
		return "golden files were accepted, but " + e.String()
	}
	return "updated: golden files were accepted, so nothing was compared"
}

func (e errored) all() bool { return e.errors > 0 && e.errors >= e.calls }

func (e errored) String() string {
	return fmt.Sprintf("%s of %s calls did not complete", number(e.errors), number(e.calls))
}

// share matches the metrics from 0 to 1 in which an errored call counts as 0.
var share = regexp.MustCompile(`^(score([.[]|_low$|_high$)|pass[@^]\d+$|accuracy$)`)

// span returns the range in which a metric with value x would lie had every call completed.
func (e errored) span(metric string, x float64) (low, high float64) {
	switch {
	case e.errors == 0, metric == "errors", metric == "calls", metric == "cases":
		return x, x
	case metric == "score", metric == "pass_rate":
		return x, x + e.errors/e.calls
	case metric == "passed":
		return x, x + e.errors
	case share.MatchString(metric):
		return x, max(x, 1)
	}
	return -math.MaxFloat64, math.MaxFloat64
}

// views returns m and, if calls errored, m at the low and the high end of each span.
func (e errored) views(m Metrics) []Metrics {
	if e.errors == 0 {
		return []Metrics{m}
	}
	lows, highs := clone(m), clone(m)
	for name, value := range m {
		switch x := value.(type) {
		case float64:
			lows[name], highs[name] = e.span(name, x)
		case int:
			low, high := e.span(name, float64(x))
			lows[name], highs[name] = int(max(low, math.MinInt32)), int(min(high, math.MaxInt32))
		}
	}
	return []Metrics{m, lows, highs}
}
