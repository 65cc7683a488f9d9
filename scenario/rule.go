package scenario

import (
	"fmt"
	"math"
	"regexp"
	"strconv"
)

// Rule is a gate on one metric, such as "score >= 0.85".
type Rule struct {
	Metric string
	Op     string // one of >= > <= < == !=
	Value  float64
}

// A metric may end in brackets that hold anything, as in score[size=<10].
var ruleSyntax = regexp.MustCompile(`^[\s\p{Zs}]*([^\s\p{Zs}<>=!\[\]]+(?:\[.*\])?)` +
	`[\s\p{Zs}]*(>=|<=|==|!=|>|<)[\s\p{Zs}]*([^\s\p{Zs}]+)[\s\p{Zs}]*$`)

// ParseRule reads a rule of the form "metric op number".
func ParseRule(text string) (Rule, error) {
	m := ruleSyntax.FindStringSubmatch(text)
	if m == nil {
		return Rule{}, fmt.Errorf(`bad rule %q: write one "metric op number" `+
			`with op one of >= > <= < == !=, as in "score >= 0.85"`, text)
	}
	value, err := strconv.ParseFloat(m[3], 64)
	if err != nil || math.IsNaN(value) || math.IsInf(value, 0) {
		return Rule{}, fmt.Errorf(`bad rule %q: %q is not a number: `+
			`write it with a decimal point and no unit, as in "score >= 0.85"`, text, m[3])
	}
	return Rule{Metric: m[1], Op: m[2], Value: value}, nil
}

// Holds reports whether a metric with value x meets the rule. NaN meets none.
func (r Rule) Holds(x float64) bool {
	switch r.Op {
	case ">=":
		return x >= r.Value
	case ">":
		return x > r.Value
	case "<=":
		return x <= r.Value
	case "<":
		return x < r.Value
	case "==":
		return x == r.Value
	case "!=":
		return x != r.Value && !math.IsNaN(x)
	}
	return false
}

// String returns the rule in the form that [ParseRule] reads.
func (r Rule) String() string {
	return r.Metric + " " + r.Op + " " + number(r.Value)
}
