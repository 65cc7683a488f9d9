// Package labels holds what people made of a run's outputs, and works out from a
// few such labels what they would have made of them all.
//
// A [File] ties each [Label] to one exact [Output]. A [Review] puts the outputs
// of a run in a random queue, and [Estimate] corrects the grader's score with the
// labels at the head of that queue. Package edit changes the file.
package labels

import (
	"cmp"
	"crypto/sha256"
	"encoding/binary"
	"fmt"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/golabtest/go-labtest/internal/record"
	"github.com/golabtest/go-labtest/internal/record/steps"
)

// Key is what a label is tied to. It holds no agent and no trial, as the same
// answer deserves the same label whoever gave it, and no expected answer, as
// labelling is how people find out that one is mistaken.
type Key struct {
	// Test is part of the key because two tests may ask different things of one
	// answer. Its package is not: a test does not know it, and finds its own file.
	Test   string
	Case   string
	Input  string
	Actual string
	// Rest is a digest of what was judged beside those texts: tool calls, turns,
	// files, and bytes that JSON cannot hold. It is 0 if there is none.
	Rest record.Digest
}

// Output is one output of an agent, with what a grader needs to grade it again.
type Output struct {
	Key
	Reference string
	Documents []string
	Trial     int
	Witness   Witness // set by [Review.Output]
}

// A Witness is another output of the same run, from the far end of the queue. It
// shows a later run how much has changed outside the sample.
type Witness [2]record.Digest // its lot and its id

// Label is a person's verdict on an output.
type Label struct {
	Output
	Right bool
	Note  string
	// Queue is set if the random queue offered the output. No other label counts
	// toward the corrected score.
	Queue bool
	Line  int // in the file that it was read from

	unknown jsontext.Value // fields that a person or a later release added
}

// OutputOf returns the output of a call, as its record holds it. For a label from
// the queue, use [Review.Output].
func OutputOf(p *record.Plan, c record.Case) Output {
	out := Output{
		Key:       Key{testOf(p), valid(c.Name), valid(c.Input), valid(c.Actual), rest(&c.Detail)},
		Reference: valid(c.Expected), Trial: c.Trial,
	}
	for _, d := range steps.Documents(c.Steps) {
		out.Documents = append(out.Documents, valid(d.Text))
	}
	return out
}

func testOf(p *record.Plan) string {
	return valid(record.Identity{Name: p.Name, Ordinal: p.Ordinal}.String())
}

func valid(s string) string { return strings.ToValidUTF8(s, "\uFFFD") }

// rest is stored in label files, so the way it is derived must not change.
func rest(d *record.Detail) record.Digest {
	var parts []string
	// Tools that run side by side are reported in any order, and their results are
	// not the agent's doing.
	for _, call := range steps.ToolCalls(d.Steps) {
		parts = append(parts, fmt.Sprintf("tool %q %s", valid(call.Name), valid(call.Arguments)))
	}
	slices.Sort(parts)
	turns := steps.Turns(d.Steps)
	for _, turn := range turns {
		parts = append(parts, "user "+valid(turn.User), "agent "+valid(turn.Agent))
	}
	for _, hash := range d.Media {
		parts = append(parts, "file "+hash)
	}
	if !utf8.ValidString(d.Input) || !utf8.ValidString(d.Actual) {
		parts = append(parts, d.Input, d.Actual)
	}
	if parts == nil {
		return 0
	}
	return digest(parts...)
}

func digest(parts ...string) record.Digest {
	var b []byte
	for _, part := range parts {
		b = append(binary.AppendUvarint(b, uint64(len(part))), part...)
	}
	sum := sha256.Sum256(b)
	return record.Digest(binary.BigEndian.Uint64(sum[:]))
}

// Name is the case's name, with a suffix that tells its outputs apart.
func (k Key) Name() string { return k.Case + "-" + k.id().String()[:8] }

// id stands for a key where keeping its texts would take too much memory.
func (k Key) id() record.Digest { return digest(k.Test, k.Case, k.Input, k.Actual, k.Rest.String()) }

func (k Key) compare(other Key) int {
	return cmp.Or(
		cmp.Compare(k.Test, other.Test), cmp.Compare(k.Case, other.Case),
		cmp.Compare(k.Input, other.Input), cmp.Compare(k.Actual, other.Actual),
		cmp.Compare(k.Rest, other.Rest))
}
