// Package style carries the wishes of a reader to the formats that can meet them.
package style

import "io"

// A Writer is a writer with wishes. Any other gets plain, short text.
type Writer struct {
	io.Writer
	Colour bool
	Width  int  // of the terminal in columns, or 0
	All    bool // show everything, and cut nothing
}

// Of returns the wishes of w.
func Of(w io.Writer) Writer {
	if styled, ok := w.(Writer); ok {
		return styled
	}
	return Writer{Writer: w}
}
