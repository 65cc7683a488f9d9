package record

import (
	"fmt"
	"slices"
	"strconv"

	"github.com/golabtest/go-labtest/internal/record/steps"
)

// Case is one call: a case of a dataset, in one trial.
type Case struct {
	Outcome
	Detail
}

// Outcome is the small part of a [Case], which stays in memory.
type Outcome struct {
	Name   string  `json:"name"`
	Index  int     `json:"index"` // in the whole dataset, from 0
	Trial  int     `json:"trial,omitzero"`
	Status Status  `json:"status"`
	Score  float64 `json:"score"` // 0 where the call errored or the run scores nothing
	// Answered is set if the agent returned an output; only then is there a latency.
	Answered    bool    `json:"answered,omitzero"`
	LatencyMS   float64 `json:"latency_ms,omitzero"`
	Fingerprint Digest  `json:"fingerprint"` // of the input and the right answers
	Extra

	at, size int64 // where a Spool keeps the Detail
}

// CheckScore returns an error for a value that is no score, NaN included.
func CheckScore(value float64) error {
	if !(value >= 0 && value <= 1) {
		return fmt.Errorf("the scorer gave %v: a score must be from 0 to 1", value)
	}
	return nil
}

// Extra is the part of an [Outcome] that a plain case lacks.
type Extra struct {
	Tags          map[string]string  `json:"tags,omitempty"`
	Parts         map[string]float64 `json:"scores,omitempty"`         // for score.<name>
	Skipped       []string           `json:"not_applicable,omitempty"` // the parts that do not apply
	Counts        Counts             `json:"counts,omitzero"`
	Usage         *Usage             `json:"usage,omitzero"`
	JudgeUsage    *Usage             `json:"judge_usage,omitzero"`
	FirstTokenMS  *float64           `json:"first_token_ms,omitempty"`
	Label         *Label             `json:"label,omitempty"`
	Readable      *bool              `json:"readable,omitempty"`
	Traced        *bool              `json:"traced,omitempty"`   // see scope.Notes
	Baseline      *float64           `json:"baseline,omitempty"` // the case's score there, if it is paired
	BaselineNoise *Noise             `json:"baseline_noise,omitzero"`
	Metadata      Digest             `json:"metadata_digest,omitzero"`
	Models        []string           `json:"model_digests,omitempty"` // the clients that were asked, for a resume
	Subtest       string             `json:"subtest,omitempty"`       // its name for -run, where that is not Name
	Review        *Review            `json:"review,omitempty"`        // set under labtest.Labels

	Changed    bool `json:"changed,omitzero"` // the baseline has another case by this name
	Replayed   bool `json:"replayed,omitzero"`
	Live       bool `json:"live,omitzero"`
	Unrecorded bool `json:"unrecorded,omitzero"` // it erred for want of a recording
	Untimed    bool `json:"untimed,omitzero"`    // the output was saved without its latency
	Masked     bool `json:"masked,omitzero"`     // a secret was hidden in the output, or in a tool's arguments
	Reused     bool `json:"reused,omitzero"`
	Updated    bool `json:"updated,omitzero"`
}

// CaseScore is what a baseline keeps of a case.
type CaseScore struct {
	Name        string  `json:"name"`
	Score       float64 `json:"score"` // the mean of its trials
	Fingerprint Digest  `json:"fingerprint"`
	Noise               // zero unless there were several trials
}

// Noise is how the score of a case varied between its trials.
type Noise struct {
	Trials   int     `json:"trials,omitzero"`
	Variance float64 `json:"variance,omitzero"` // of one trial's score
}

// Counts is how many steps of each kind a call had.
type Counts struct {
	ModelCalls int32 `json:"model_calls,omitzero"`
	ToolCalls  int32 `json:"tool_calls,omitzero"`
	ToolErrors int32 `json:"tool_errors,omitzero"`
	// Unreadable is set if a model's reply may have asked for further tools.
	Unreadable bool `json:"unreadable,omitzero"`
}

// Review is where a call stands in the random queue of outputs to label.
type Review struct {
	Lot   Digest `json:"lot"`             // the queue is in order of these
	Right *bool  `json:"right,omitempty"` // its label, if it got one from the queue
	// Own counts the labels that were given to this call, and Witnessed those that
	// noted its output as a witness.
	Own       Recheck `json:"own,omitzero"`
	Witnessed Recheck `json:"witnessed,omitzero"`
}

// Recheck counts outputs that labels recall, by whether the run still has them.
type Recheck struct {
	Same    int `json:"same,omitzero"`
	Changed int `json:"changed,omitzero"`
}

// Detail is the text of a [Case]. Values that are not strings are held as JSON.
type Detail struct {
	Input    string `json:"input"`
	Expected string `json:"expected"`
	Actual   string `json:"actual"`
	Reason   string `json:"reason"`
	Error    string `json:"error"`
	Source   string `json:"source,omitempty"` // file:line in the dataset
	Trace
}

// Trace is the part of a [Detail] that a plain case lacks.
type Trace struct {
	Accepted  []string     `json:"accepted,omitempty"`
	WrongTurn int          `json:"wrong_turn,omitzero"` // from 1
	Steps     []steps.Step `json:"steps,omitempty"`
	WrongStep int          `json:"wrong_step,omitzero"` // the step that a scorer blamed, from 1
	Media     []string     `json:"media,omitempty"`     // the hashes of the files in the input or an output
}

type (
	// ToolCall is one use of a tool in a trace.
	ToolCall = steps.ToolCall
	// Document is a text that the agent retrieved.
	Document = steps.Document
	// Turn is one exchange of a conversation.
	Turn = steps.Turn
	// Usage is what a trial spent.
	Usage = steps.Usage
)

// File is an image or another file of a run, kept once however many cases hold it.
type File struct {
	SHA256 string `json:"sha256"`
	Type   string `json:"type"`             // its media type, such as image/png
	Data   []byte `json:"base64,omitempty"` // left out where an earlier run has it
}

// Label is the outcome of a classification.
type Label struct {
	Expected string `json:"expected"`
	Actual   string `json:"actual"`
}

// Status is how a call ended. The zero Status is Unreached, never a success.
type Status uint8

// The ways a call can end.
const (
	Unreached Status = iota // the run stopped first
	Errored                 // an error or a time-out, in the agent or the scorer
	Panicked
	Wrong
	Passed // or, where nothing is scored, succeeded
)

var statusNames = []string{"unreached", "error", "panic", "wrong", "pass"}

// Completed reports whether the call was measured. Any other counts as an error.
func (s Status) Completed() bool { return s == Wrong || s == Passed }

func (s Status) String() string { return statusNames[s] }

// MarshalText implements encoding.TextMarshaler.
func (s Status) MarshalText() ([]byte, error) { return []byte(s.String()), nil }

// UnmarshalText implements encoding.TextUnmarshaler.
func (s *Status) UnmarshalText(text []byte) error {
	i := slices.Index(statusNames, string(text))
	if i < 0 {
		return fmt.Errorf("unknown status %q", text)
	}
	*s = Status(i)
	return nil
}

// Digest is a hash, stored as hexadecimal text.
type Digest uint64

func (d Digest) String() string {
	const zeros = "0000000000000000"
	hex := strconv.FormatUint(uint64(d), 16)
	return zeros[len(hex):] + hex
}

// MarshalText implements encoding.TextMarshaler.
func (d Digest) MarshalText() ([]byte, error) { return []byte(d.String()), nil }

// UnmarshalText implements encoding.TextUnmarshaler.
func (d *Digest) UnmarshalText(text []byte) error {
	n, err := strconv.ParseUint(string(text), 16, 64)
	*d = Digest(n)
	return err
}
