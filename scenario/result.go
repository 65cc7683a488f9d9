package scenario

// Verdict is the outcome of a run. The empty Verdict reads as [Inconclusive].
type Verdict string

// The three verdicts. Only Pass is green.
const (
	Pass         Verdict = "pass"
	Fail         Verdict = "fail"
	Inconclusive Verdict = "inconclusive"
)

// And returns the verdict of two things that both have to pass: fail outranks
// inconclusive, which outranks pass. Any other text counts as inconclusive, so
// v.And(Pass) is v in its canonical form.
func (v Verdict) And(other Verdict) Verdict {
	switch {
	case v == Fail || other == Fail:
		return Fail
	case v == Pass && other == Pass:
		return Pass
	}
	return Inconclusive
}

// RunResult is what one run measured and what it concluded.
type RunResult struct {
	Metrics     Metrics           `json:"metrics"`
	Verdict     Verdict           `json:"verdict"`
	VerdictNote string            `json:"verdict_note"` // why the verdict is what it is
	Tags        map[string]string `json:"tags"`         // labels for comparing runs
	Summary     string            `json:"summary"`
	Bounds
}

// Result returns r. A type that embeds RunResult, such as labtest.Report, gets
// the method too, so one function can accept either.
func (r RunResult) Result() RunResult { return r }
