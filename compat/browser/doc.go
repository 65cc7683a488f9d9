// Package browser checks labreport's files with programs that others wrote: the
// HTML in Chromium, the JUnit XML and the Markdown with independent parsers. It
// is a module of its own, so that users of labtest need none of them.
//
// To keep screenshots of every kind of page:
//
//	go test -run TestLayout -artifacts -outputdir /some/folder
package browser
