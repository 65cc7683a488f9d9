package page

import (
	"slices"

	"github.com/golabtest/go-labtest/cmd/labreport/internal/render/outline"
	"github.com/golabtest/go-labtest/internal/record"
	"github.com/golabtest/go-labtest/internal/text/safetext"
	"github.com/golabtest/go-labtest/internal/values/deep"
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

// newTextBudget keeps shares for the rows of some tables.
func newTextBudget(tables ...*table) *textBudget {
	b := &textBudget{bytes: pageText}
	for _, t := range tables {
		for i := range t.rows {
			for _, side := range t.rows[i].Sides {
				b.shares += len(side.Calls) * sharesOf(&t.rows[i])
			}
		}
	}
	return b
}

// fit makes the text of a trial of row r inert and no longer than its share. It
// reports whether it had to cut.
func (b *textBudget) fit(d *record.Detail, r *outline.Row) (cut bool) {
	shares := sharesOf(r)
	var sizes []int
	deep.EachString(*d, func(text string) { sizes = append(sizes, len(text)) })
	limit := max(minText, level(sizes, min(trialText, max(0, b.bytes)/b.shares*shares)))
	b.shares -= shares
	*d = deep.MapStrings(*d, func(text string) string {
		clipped := safetext.Clip(text, limit)
		cut = cut || clipped != text
		text = safetext.Block(clipped)
		b.bytes -= len(text)
		return text
	})
	return cut
}

// level returns the greatest length to which texts of these sizes can be cut to
// fit in total. Short texts stay whole, and leave more for the long ones.
func level(sizes []int, total int) int {
	slices.Sort(sizes)
	for i, size := range sizes {
		if even := total / (len(sizes) - i); size > even {
			return even
		}
		total -= size
	}
	return trialText
}
