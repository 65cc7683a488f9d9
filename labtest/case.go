package labtest

import "context"

// An Agent answers one input. Like an http.Handler it is called from many
// goroutines (16 by default), and it should return when its context ends.
type Agent[I, O any] = func(context.Context, I) (O, error)

// Case is one input and what should come of it.
type Case[I, O any] struct {
	Name     string // by default derived from the input, so it survives reordering
	Input    I
	Expected O
	Accepted []O               // further right answers
	Tags     map[string]string // give the slices score[tag=value]
	Metadata map[string]any    // anything else, for scorers

	origin origin
}

// origin is what only the file that a case came from can tell.
type origin struct {
	file       string
	line       int
	noExpected bool // the row gave no expected output
}

// Dataset is a list of cases.
type Dataset[I, O any] []Case[I, O]

// Cases is a dataset of text.
type Cases = Dataset[string, string]

// Add appends cases to the dataset.
func (d *Dataset[I, O]) Add(cases ...Case[I, O]) { *d = append(*d, cases...) }
