package stream

import (
	"bytes"
	"fmt"
	"regexp"
)

// keepOutput is how much of the start, and at least how much of the end, of a
// test's output is kept.
const keepOutput = 128 << 10

// An output holds what one test or build printed, still escaped, since that of a
// test which passes is never read. The middle of a long one is dropped.
type output struct {
	head, tail []byte
	dropped    int
}

func (o *output) add(text escaped) {
	if len(o.head) < keepOutput {
		o.head = append(o.head, text...)
		return
	}
	if len(o.tail) > 2*keepOutput {
		// Cut after a line if there is one, and otherwise never inside an escape.
		cut := len(o.tail)
		if i := bytes.Index(o.tail[keepOutput:], []byte(`\n`)); i >= 0 {
			cut = keepOutput + i + 2
		}
		o.dropped += cut
		o.tail = append(o.tail[:0], o.tail[cut:]...)
	}
	o.tail = append(o.tail, text...)
}

func (o *output) String() string {
	gap := ""
	if o.dropped > 0 {
		gap = fmt.Sprintf("\n[... about %d bytes left out ...]\n", o.dropped)
	}
	return escaped(o.head).String() + gap + escaped(o.tail).String()
}

var subtestEnd = regexp.MustCompile(`^--- (PASS|FAIL|SKIP): \S+/\S+ \([\d.]+s\)\\n$`)

// isFraming reports whether the text starts a line that only repeats an event.
func isFraming(text escaped) bool {
	if text.hasPrefix(`\u0016`) { // left on a line too long for the go command to read
		text = text[len(`\u0016`):]
	}
	// Without markers, as under -v, the end of a subtest is indented.
	if text.hasPrefix(" ") {
		trimmed := escaped(bytes.TrimLeft(text, " "))
		return trimmed.hasPrefix("--- ") && subtestEnd.Match(trimmed)
	}
	switch string(text[:min(len(text), len("=== RUN   "))]) {
	case "=== RUN   ", "=== PAUSE ", "=== CONT  ", "=== NAME  ", "=== ATTR  ", "=== ARTIFA",
		"--- PASS: ", "--- FAIL: ", "--- SKIP: ":
		return true
	}
	return false
}

func endsLine(text escaped) bool {
	last := len(text) - 1
	return last > 0 && text[last] == 'n' && escapedAt(text, last)
}
