package judge

import (
	"cmp"
	"crypto/sha256"
	"fmt"
	"reflect"
	"slices"
	"strings"
	"time"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/golabtest/go-labtest/internal/text/secret"
	"github.com/golabtest/go-labtest/labtest/internal/pattern"
	"github.com/golabtest/go-labtest/labtest/internal/rawdata"
	"github.com/golabtest/go-labtest/labtest/media"
	"github.com/golabtest/go-labtest/labtest/trace"
)

// material is a sample as text.
type material struct {
	input, output string
	references    []string // the expected answer and the accepted ones
	trace         trace.Trace
	files         []media.File // in any of the texts, each of which has their references
}

func materialOf(s sample) (*material, error) {
	m := &material{trace: s.Trace}
	var first error
	var named []string // the references in the texts
	text := func(what string, v any) string {
		if err := rawdata.Check(v); err != nil {
			first = cmp.Or(first, fmt.Errorf("the %s %w", what, err))
		}
		out, err := render(v)
		if err != nil {
			first = cmp.Or(first, fmt.Errorf("cannot show the %s, a %T, to a model: "+
				"use text, or a type that encodes as JSON: %w", what, v, err))
		}
		m.files = append(m.files, media.Find(v)...)
		if strings.Contains(out, " sha256:") {
			for _, match := range fileValue().FindAllStringSubmatch(out, -1) {
				named = append(named, match[1])
			}
		}
		return out
	}
	m.input, m.output = text("input", s.Input), text("output", s.Actual)
	answers := s.Accepted
	if !s.NoExpected {
		answers = append([]any{s.Expected}, answers...)
	}
	for _, v := range answers {
		if reference := text("expected output", v); !blank(reference) && reference != "null" || v == "null" {
			m.references = append(m.references, reference)
		}
	}
	for _, reference := range named {
		if !slices.ContainsFunc(m.files, func(f media.File) bool { return f.String() == reference }) {
			first = cmp.Or(first, fmt.Errorf("the case has only the name of %s, so the model would grade a file "+
				"that it cannot see: load the case into a type with a media.File", reference))
		}
	}
	return m, first
}

// fileValue matches a media.File as a report or a label file keeps it in text:
// as the whole text, or as a whole string of JSON.
var fileValue = pattern.Lazy(`(?:^|")(\[\w+/\w+ \d+ bytes sha256:[0-9a-f]{64}\])(?:$|")`)

var asJSON = json.JoinOptions(json.Deterministic(true), jsontext.AllowInvalidUTF8(true),
	json.FormatNilSliceAsNull(true), json.FormatNilMapAsNull(true),
	json.WithMarshalers(json.MarshalFunc(func(d time.Duration) ([]byte, error) { return json.Marshal(d.String()) })))

// render never uses fmt, whose addresses would differ from run to run.
func render(v any) (string, error) {
	if r := reflect.ValueOf(v); r.Kind() == reflect.String {
		return r.String(), nil
	}
	switch v := v.(type) {
	case []byte:
		return string(v), nil
	case media.File:
		return v.String(), nil
	}
	data, err := json.Marshal(v, asJSON)
	return string(data), err
}

// filesIn returns the files to which a text refers, in its order. So a question
// carries only its own, and [Pairwise] swaps them as it swaps the answers.
func (m *material) filesIn(text string) (files []media.File) {
	place := func(f media.File) int { return strings.Index(text, f.String()) }
	for _, f := range m.files {
		if place(f) >= 0 {
			files = append(files, f)
		}
	}
	slices.SortFunc(files, func(a, b media.File) int { return place(a) - place(b) })
	return slices.CompactFunc(files, media.File.Equal)
}

// section is one piece of graded text.
type section struct{ name, text string }

// question is what the output answers: the input, and the conversation if there
// was one. Nothing is said twice, or Pairwise would show which answer is the output.
func (m *material) question() []section {
	var data []section
	turns := m.trace.Turns
	if len(turns) == 0 || turns[len(turns)-1].User != m.input {
		data = append(data, section{"input", m.input})
	}
	for i, t := range turns {
		data = append(data, section{"conversation-user", t.User})
		if i < len(turns)-1 || t.Agent != m.output {
			data = append(data, section{"conversation-assistant", t.Agent})
		}
	}
	return data
}

// exchange is the question and the output, with the references unless the judge hides them.
func (m *material) exchange() []section {
	data := m.question()
	for _, r := range m.references {
		data = append(data, section{"reference", r})
	}
	return append(data, section{"output", m.output})
}

// fence puts each section between tags that end in a hash of all of them. Text
// cannot hold its own hash, so it cannot close its tag; and unlike a random
// mark, a hash is the same on replay.
//
// With anyCredential, the hash leaves out the values that a recording ignores, such
// as the session token in a tool's result.
func fence(data []section, anyCredential bool) (fenced, tag string) {
	h := sha256.New()
	for _, s := range data {
		if anyCredential {
			s.text = secret.Replace(s.text, secret.Names(nil).Find(s.text))
		}
		fmt.Fprintf(h, "%s %d %s", s.name, len(s.text), s.text)
	}
	tag = fmt.Sprintf("%x", h.Sum(nil)[:8])
	if anyCredential && slices.ContainsFunc(data, func(s section) bool { return strings.Contains(s.text, tag) }) {
		return fence(data, false) // a credential holds the hash
	}
	var b strings.Builder
	for _, s := range data {
		fmt.Fprintf(&b, "<%s-%s>\n%s\n</%[1]s-%[2]s>\n", s.name, tag, s.text)
	}
	return b.String(), tag
}
