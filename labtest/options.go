package labtest

import (
	"errors"
	"fmt"
	"math"
	"slices"
	"strings"
	"time"

	"github.com/golabtest/go-labtest/internal/record"
	"github.com/golabtest/go-labtest/internal/settings"
	"github.com/golabtest/go-labtest/internal/tally"
	"github.com/golabtest/go-labtest/labtest/internal/engine"
	"github.com/golabtest/go-labtest/scenario"
)

const (
	defaultTimeout = 5 * time.Minute
	maxTrials      = 1000
)

// An Option changes how a run is made or judged. A value that makes no sense,
// Go's zero value included, stops the run before any agent call.
type Option func(*config)

type config struct {
	engine.Options
	name     string
	lazyOnly bool

	scoredOnly string // an option that was given and needs scores
	faults     []error
}

func (c *config) require(ok bool, format string, args ...any) {
	if !ok {
		c.faults = append(c.faults, fmt.Errorf(format, args...))
	}
}

func newConfig(kind record.Kind, opts []Option) (*config, error) {
	c := &config{Options: engine.Options{Tags: map[string]string{}, Threshold: 1, Timeout: defaultTimeout, Trials: 1}}
	for _, apply := range opts {
		c.require(apply != nil, "an Option is nil: leave it out")
		if apply != nil {
			apply(c)
		}
	}
	c.require(kind.Scored() || c.scoredOnly == "", "%s needs scores, and this run has none: use Eval or Compare",
		c.scoredOnly)
	c.require(kind == record.Compare || c.Reference == "", "Reference applies only to Compare")
	c.require(!kind.Several() || c.name == "", "Name does not apply here: the keys of the map name the agents")
	c.require(!c.lazyOnly, "LazyOnly applies only to Audit")
	c.require(c.Margin != nil || c.BaselineFile == "", "BaselineFile has no effect without NoRegression: add it")
	c.require(!c.UpTo || !c.StopEarly, "RepeatUpTo is for a small dataset and StopEarly for a large one: choose one")
	c.require(!c.UpTo || c.Margin != nil || len(c.Rules)+len(c.Checks) > 0,
		"RepeatUpTo has no gate to decide: add NoRegression or a Gate on the score, or use Repeat")
	notInRace := func(option string, given bool) {
		c.require(!c.Race || !given, "Race does not work with %s: leave it out, or use Compare", option)
	}
	notInRace("RepeatUpTo", c.UpTo)
	notInRace("StopEarly", c.StopEarly)
	notInRace("NoRegression", c.Margin != nil)
	notInRace("Reference", c.Reference != "")
	notInRace("ClusterBy", c.ClusterBy != "")
	return c, errors.Join(c.faults...)
}

// Gate sets a bar of the form "metric op number", such as "score >= 0.85" or
// "latency_p95_ms <= 800", with op one of >= > <= < == !=. All gates must hold.
//
// A gate on a score or pass metric makes wrong answers data. With no such gate,
// every case must pass.
func Gate(rule string) Option {
	return func(c *config) {
		parsed, err := scenario.ParseRule(rule)
		c.require(err == nil, "%w", err)
		if err == nil && !slices.Contains(c.Rules, parsed.String()) {
			c.Rules = append(c.Rules, parsed.String())
		}
	}
}

// PassIf is a gate written in Go; onFail says what it means when ok is false.
// If some calls errored, ok is also asked with those at their worst and at their
// best, and passes only if it holds each time. It does not pass if it reads a
// metric that was not measured. Unless it reads a score or pass metric, every case
// must still pass.
func PassIf(ok func(scenario.Metrics) bool, onFail string) Option {
	return func(c *config) {
		c.require(ok != nil, "PassIf needs a function")
		c.Checks = append(c.Checks, tally.Check{OK: ok, OnFail: onFail})
	}
}

// Name names the agent in reports. The default is the name of its function, or
// "unknown" for a function literal.
func Name(agent string) Option {
	return func(c *config) {
		c.require(strings.TrimSpace(agent) != "", "Name is empty: give one or leave the option out")
		c.name = agent
	}
}

// Tag labels the run, for comparing runs by model, prompt version and the like.
func Tag(key, value string) Option {
	return func(c *config) {
		c.require(key != "", "Tag needs a key")
		c.Tags[key] = value
	}
}

// Advisory shows the run's verdict without letting it fail the test.
func Advisory() Option { return func(c *config) { c.Advisory = true } }

// PassThreshold sets the score at which a case passes. The default is 1.
func PassThreshold(score float64) Option {
	return func(c *config) {
		c.require(score > 0 && score <= 1, "PassThreshold(%v): give a score above 0 and at most 1", score)
		c.Threshold, c.scoredOnly = score, "PassThreshold"
	}
}

// Concurrency sets how many calls are made at once: by default 16, or 1 in
// [Benchmark]. LABTEST_CONCURRENCY replaces the 16, and caps n.
func Concurrency(n int) Option {
	return func(c *config) {
		c.require(n >= 1 && n <= settings.MaxConcurrency, "Concurrency(%d): give a number from 1 to %d", n,
			settings.MaxConcurrency)
		c.Concurrency = n
	}
}

// Timeout sets how long the agent and the scorer may take over one case
// together. The default is 5 minutes. A case that takes longer is an error.
func Timeout(perCase time.Duration) Option {
	return func(c *config) {
		c.require(perCase > 0, "Timeout(%v): give a positive time, such as 30*time.Second", perCase)
		c.Timeout = min(perCase, math.MaxInt64/4) // leaves room to add it to the clock
	}
}

// Repeat runs each case that many times, up to 1,000; see [Trial]. A case's
// score is the mean of its trials, and the run gains pass@k and pass^k.
func Repeat(trials int) Option {
	return func(c *config) {
		c.require(trials >= 1 && trials <= maxTrials, "Repeat(%d): give a number from 1 to %d", trials, maxTrials)
		c.Trials, c.UpTo = trials, false
	}
}

// RepeatUpTo is [Repeat], but adds one round of trials at a time, and stops as soon
// as the agent's own noise could no longer turn a gate. It suits a small dataset. A
// baseline is written with all the trials, so that its noise is known too.
func RepeatUpTo(trials int) Option {
	return func(c *config) {
		c.require(trials >= 2 && trials <= maxTrials, "RepeatUpTo(%d): give a number from 2 to %d", trials, maxTrials)
		c.Trials, c.UpTo, c.scoredOnly = trials, true, "RepeatUpTo"
	}
}

// Warmup makes that many calls to each agent first, and does not count them.
func Warmup(calls int) Option {
	return func(c *config) {
		c.require(calls >= 0 && calls <= tally.MaxCalls, "Warmup(%d): give a number from 0 to %d", calls,
			tally.MaxCalls)
		c.Warmup = calls
	}
}

// Confidence makes gates on scores read the interval at that level, such as
// 0.95, rather than the mean. A gate passes only if its whole interval does,
// fails only if none of it does, and is otherwise inconclusive.
func Confidence(level float64) Option {
	return func(c *config) {
		c.require(level >= 0.5 && level < 1, "Confidence(%v): give a level from 0.5 to below 1, such as 0.95", level)
		c.Confidence, c.scoredOnly = level, "Confidence"
	}
}

// ClusterBy says that cases with the same value of a tag are not independent,
// as with questions about one document. Intervals and tests then count each
// such group once.
func ClusterBy(tag string) Option {
	return func(c *config) {
		c.require(tag != "", "ClusterBy needs the name of a tag")
		c.ClusterBy, c.scoredOnly = tag, "ClusterBy"
	}
}

// StopEarly visits the cases in a seeded random order and stops once the verdict
// is known, with a chance of at most 5% that the whole run would have ended
// otherwise. It decides [NoRegression], and rules with >=, >, <= or < on score,
// its parts and slices, pass_rate and diff. With any other gate the run goes to
// its end, and says so. Cases that the baseline does not know always run.
func StopEarly() Option {
	return func(c *config) { c.StopEarly, c.scoredOnly = true, "StopEarly" }
}

// Seed sets the order in which [StopEarly] and [Race] visit cases. The default is
// 0, so that a run can be repeated and replayed.
func Seed(seed uint64) Option { return func(c *config) { c.Seed = seed } }

// NoRegression is a gate against the per-case scores in a baseline under
// testdata/baselines, which LABTEST_UPDATE=baseline writes. A drop in the mean
// score within margin passes. A larger one fails if it is significant, and is
// otherwise inconclusive. With [Confidence], a pass needs the whole interval.
func NoRegression(margin float64) Option {
	return func(c *config) {
		c.require(margin >= 0 && margin < 1, "NoRegression(%v): give a margin from 0 to below 1, such as 0.02", margin)
		c.Margin, c.scoredOnly = &margin, "NoRegression"
	}
}

// BaselineFile sets the file of [NoRegression], which by default is named after
// the test. [Evaluate] has no test, so it needs this option.
func BaselineFile(path string) Option {
	return func(c *config) {
		c.require(path != "", "BaselineFile needs a path")
		c.BaselineFile = path
	}
}

// Reference names the agent that [Compare] measures the others against. The
// default is the first name in sorted order.
func Reference(agent string) Option {
	return func(c *config) {
		c.require(agent != "", "Reference needs the name of an agent")
		c.Reference = agent
	}
}

// TokenBudget starts no further call once agents and judges together have
// reported that many tokens. Calls under way finish, and the rest count as errors.
func TokenBudget(tokens int) Option {
	return func(c *config) {
		c.require(tokens > 0, "TokenBudget(%d): give a positive number", tokens)
		c.TokenBudget = tokens
	}
}

// CostBudget is [TokenBudget] for US dollars.
func CostBudget(usd float64) Option {
	return func(c *config) {
		c.require(usd > 0, "CostBudget(%v): give a positive amount", usd)
		c.CostBudget = usd
	}
}
