package labtest

import (
	"encoding/json"
	"errors"
	"fmt"
	"strings"

	"github.com/golabtest/go-labtest/internal/files/disk"
	"github.com/golabtest/go-labtest/internal/text/safetext"
	"github.com/golabtest/go-labtest/internal/text/secret"
	"github.com/golabtest/go-labtest/internal/values/deep"
	"github.com/golabtest/go-labtest/internal/values/plainjson"
	"github.com/golabtest/go-labtest/labtest/internal/datafile"
)

const historySchema = 1

type historyFile struct {
	Schema  int     `json:"schema"`
	Session string  `json:"session"`
	Entries []Entry `json:"entries"`
}

// Save writes the history, with its times, metadata and errors, to a .json
// file. It masks secrets, and replaces the file whole or not at all.
func (s *Session) Save(path string) error {
	if datafile.FormatOf(path) != datafile.JSON {
		return fmt.Errorf("cannot save %s: the name of a history must end in .json", path)
	}
	entries := deep.MapStrings(s.History(), secret.NewMasker().Mask)
	text, err := plainjson.Text(historyFile{historySchema, s.name, emptyForNil(entries)}, "  ")
	if err != nil {
		return fmt.Errorf("cannot save %s: %w", path, err)
	}
	return disk.Write(path, []byte(text+"\n"))
}

// Restore replaces the history with one that [Session.Save] wrote, so that the
// conversation can go on. After an error the history is as it was.
func (s *Session) Restore(path string) error {
	file, err := datafile.Open(nil, path, datafile.FormatOf(path))
	if err != nil {
		return err
	}
	var saved historyFile
	// A value of the wrong type does not stop Unmarshal, so a newer schema is still seen.
	err = json.Unmarshal([]byte(file.Text), &saved)
	if syntax, ok := errors.AsType[*json.SyntaxError](err); ok {
		line := 1 + strings.Count(file.Text[:syntax.Offset], "\n")
		return fmt.Errorf("%s:%d: invalid JSON: %w", path, line, err)
	}
	switch {
	case saved.Schema > historySchema:
		return fmt.Errorf("%s: the history has schema %d, and this labtest reads schema %d: update labtest", path,
			saved.Schema, historySchema)
	case saved.Entries == nil && (saved.Schema < 1 || err == nil):
		return fmt.Errorf("%s: this is not a history that Session.Save wrote: read a dataset with Load", path)
	case err != nil:
		return fmt.Errorf("%s: the history is damaged: %w", path, err)
	case saved.Schema < 1:
		return fmt.Errorf(`%s: the history is damaged: it has no "schema"`, path)
	}
	s.restart(saved.Entries)
	return nil
}

// Transcript returns the history as text without times or metadata, which is
// the same from run to run and so suits a golden file. Control characters are
// escaped, and further lines of a message are indented.
func (s *Session) Transcript() string {
	var b strings.Builder
	for _, e := range s.History() {
		b.WriteString(e.transcript())
	}
	return b.String()
}

func (e Entry) transcript() string {
	if e.Error != "" {
		return spoken("user", e.Prompt) + spoken("error", e.Error)
	}
	return spoken("user", e.Prompt) + spoken("agent", e.Response)
}

// spoken indents so that no message can pass for the next speaker's.
func spoken(speaker, message string) string {
	var b strings.Builder
	margin := fmt.Sprintf("%-7s", speaker+":")
	for line := range strings.SplitSeq(safetext.Block(message), "\n") {
		if line == "" {
			margin = strings.TrimSpace(margin)
		}
		b.WriteString(margin + line + "\n")
		margin = "       "
	}
	return b.String()
}

// Dataset returns a case for each exchange that succeeded, with the response as
// its expected output. Each case stands alone: where a response depends on
// earlier turns, use [Session.Script].
func (s *Session) Dataset() Cases {
	var cases Cases
	for _, e := range s.History() {
		if e.Error == "" {
			cases.Add(Case[string, string]{Input: strings.ToValidUTF8(e.Prompt, "\ufffd"),
				Expected: strings.ToValidUTF8(e.Response, "\ufffd")})
		}
	}
	return cases
}

// Script returns the exchanges that succeeded as one conversation, named after
// the session, that expects each response at its turn. It is empty if there are none.
func (s *Session) Script() Conversations {
	var script Conversation
	for _, c := range s.Dataset() {
		script.Turns = append(script.Turns, Turn{User: c.Input, Expected: c.Expected})
	}
	if script.Turns == nil {
		return nil
	}
	return Conversations{{Name: s.name, Input: script, origin: origin{noExpected: true}}}
}
