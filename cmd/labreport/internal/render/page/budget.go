package page

import (
	"slices"

	"github.com/golabtest/go-labtest/cmd/labreport/internal/render/outline"
	"github.com/golabtest/go-labtest/internal/record"
	"github.com/golabtest/go-labtest/internal/safetext"
	"github.com/golabtest/go-labtest/internal/steps"
)

// Limits on the text of cases, in bytes.
const (
	pageText  = 48 << 20 // in all: a browser has to parse it before the table works
	trialText = 1 << 20
	minText   = 48 // of one field, below which a cut saves nothing
)

// A textBudget shares pageText among the trials of a page. What one trial does
// not use goes to the later ones.
type textBudget struct{ bytes, shares int }

// sharesOf favours the cases that a reader will open.
func sharesOf(r *outline.Row) int {
	if slices.ContainsFunc(r.Sides, func(s outline.Side) bool { return s.Flags != 0 }) {
		return 8
	}
	return 1
}

func newTextBudget() *textBudget { return &textBudget{bytes: pageText} }

// expect keeps shares for rows that are to come.
func (b *textBudget) expect(rows []outline.Row) {
	for i := range rows {
		for _, side := range rows[i].Sides {
			b.shares += len(side.Calls) * sharesOf(&rows[i])
		}
	}
}

// fit makes the text of a trial of row r inert and no longer than its share. It
// reports whether it had to cut.
func (b *textBudget) fit(d *record.Detail, r *outline.Row) (cut bool) {
	shares := sharesOf(r)
	texts := textsOf(d)
	limit := max(minText, level(texts, min(trialText, max(0, b.bytes)/b.shares*shares)))
	b.shares -= shares
	for _, text := range texts {
		clipped := safetext.Clip(*text, limit)
		cut = cut || clipped != *text
		*text = safetext.Block(clipped)
		b.bytes -= len(*text)
	}
	return cut
}

// level returns the greatest length to which texts can be cut to fit in total.
// Short texts stay whole, and leave more for the long ones.
func level(texts []*string, total int) int {
	sizes := make([]int, len(texts))
	for i, text := range texts {
		sizes[i] = len(*text)
	}
	slices.Sort(sizes)
	for i, size := range sizes {
		if even := total / (len(sizes) - i); size > even {
			return even
		}
		total -= size
	}
	return sizes[len(sizes)-1]
}

// textsOf returns every text of d, after giving d its own copy of each list.
func textsOf(d *record.Detail) []*string {
	d.Accepted, d.Steps = slices.Clone(d.Accepted), slices.Clone(d.Steps)
	texts := []*string{&d.Input, &d.Expected, &d.Actual, &d.Reason, &d.Error, &d.Source}
	for i := range d.Accepted {
		texts = append(texts, &d.Accepted[i])
	}
	for i := range d.Steps {
		texts = appendStepTexts(texts, &d.Steps[i])
	}
	return texts
}

func appendStepTexts(texts []*string, s *steps.Step) []*string {
	texts = append(texts, (*string)(&s.Kind), &s.Name, &s.Arguments, &s.Result, &s.Error)
	s.Documents = slices.Clone(s.Documents)
	for i := range s.Documents {
		texts = append(texts, &s.Documents[i].ID, &s.Documents[i].Text)
	}
	if s.Turn != nil {
		s.Turn = new(*s.Turn)
		texts = append(texts, &s.Turn.User, &s.Turn.Agent, &s.Turn.Error)
	}
	if s.Model == nil {
		return texts
	}
	m := new(*s.Model)
	s.Model, m.Messages, m.Tools = m, slices.Clone(m.Messages), slices.Clone(m.Tools)
	for i := range m.Messages {
		texts = append(texts, &m.Messages[i].Role, &m.Messages[i].Text)
	}
	for i := range m.Tools {
		texts = append(texts, &m.Tools[i])
	}
	if m.Reply != nil {
		m.Reply = new(*m.Reply)
		texts = append(texts, &m.Reply.Role, &m.Reply.Text)
	}
	return append(texts, &m.Finish)
}
