package record

import (
	"encoding/binary"
	"errors"
	"math"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
)

// JSON holds the options with which records and reports are written and read.
// Agents produce invalid UTF-8, which must not cost a report.
var JSON = json.JoinOptions(json.Deterministic(true), jsontext.AllowInvalidUTF8(true),
	jsontext.AllowDuplicateNames(true))

// A case is binary on the wire, because the go command copies, escapes and
// keeps every byte twice, and because JSON cannot hold arbitrary bytes. Only
// the rarer parts are JSON.

var errCorrupt = errors.New("a record is corrupt")

const (
	statusMask  = 0b111
	answeredBit = 1 << 3
	fullBit     = 1 << 4 // the score is 1
	gradedBit   = 1 << 5 // the score follows
	readBit     = 1 << 6 // Readable is true, which is too common to spell out
	extraBit    = 1 << 7 // tags and the rest of Extra follow
)

func appendOutcome(b []byte, o *Outcome) []byte {
	flags, extra := byte(o.Status), o.Extra
	if o.Answered {
		flags |= answeredBit
	}
	if o.Score == 1 {
		flags |= fullBit
	} else if o.Score != 0 {
		flags |= gradedBit
	}
	if extra.Readable != nil && *extra.Readable {
		flags, extra.Readable = flags|readBit, nil
	}
	extra.Tags = nil // they have a shorter form
	more := !extra.plain()
	if more || len(o.Tags) > 0 {
		flags |= extraBit
	}
	b = append(b, flags)
	if flags&gradedBit != 0 {
		b = binary.LittleEndian.AppendUint64(b, math.Float64bits(o.Score))
	}
	b = binary.LittleEndian.AppendUint64(b, uint64(o.Fingerprint))
	b = binary.AppendUvarint(b, uint64(o.Index))
	b = binary.AppendUvarint(b, uint64(o.Trial))
	b = binary.AppendUvarint(b, uint64(math.Round(o.LatencyMS*1e6)))
	if b = appendText(b, o.Name); flags&extraBit == 0 {
		return b
	}
	b = binary.AppendUvarint(b, uint64(len(o.Tags)))
	for tag, value := range o.Tags {
		b = appendText(appendText(b, tag), value)
	}
	if !more {
		return append(b, 0)
	}
	return appendJSON(b, &extra)
}

// texts returns the fields of a detail in their order on the wire. A byte of
// marks comes first, with a bit for each text that follows it.
func (d *Detail) texts() [6]*string {
	return [...]*string{&d.Input, &d.Expected, &d.Actual, &d.Reason, &d.Error, &d.Source}
}

const (
	asExpectedBit = 1 << 6 // Actual is Expected, and does not follow
	traceBit      = 1 << 7
)

func appendDetail(b []byte, d *Detail) []byte {
	marks := len(b)
	b = append(b, 0)
	for i, s := range d.texts() {
		if s == &d.Actual && d.Actual == d.Expected {
			b[marks] |= asExpectedBit
		} else if *s != "" {
			b[marks] |= 1 << i
			b = appendText(b, *s)
		}
	}
	if !d.empty() {
		b[marks] |= traceBit
		b = appendJSON(b, &d.Trace)
	}
	return b
}

// plain reports whether there is nothing to send but tags. It is spelled out, as is
// empty, because reflection would take a tenth of a quick case's time. A test sends
// each field alone, so none can be forgotten.
func (e *Extra) plain() bool {
	return e.Parts == nil && e.Skipped == nil && e.Counts == Counts{} && e.Usage == nil && e.JudgeUsage == nil &&
		e.FirstTokenMS == nil && e.Label == nil && e.Readable == nil && e.Traced == nil && e.Review == nil &&
		e.Baseline == nil && e.BaselineNoise == nil && e.Metadata == 0 && e.Models == nil && e.Subtest == "" &&
		!e.Changed && !e.Replayed && !e.Live && !e.Unrecorded && !e.Untimed && !e.Reused && !e.Updated &&
		!e.Masked
}

func (t *Trace) empty() bool {
	return t.Accepted == nil && t.Steps == nil && t.Media == nil && t.WrongTurn == 0 && t.WrongStep == 0
}

func appendText[T string | []byte](b []byte, text T) []byte {
	return append(binary.AppendUvarint(b, uint64(len(text))), text...)
}

func appendJSON[T any](b []byte, v *T) []byte {
	text, err := json.Marshal(*v, JSON)
	if err != nil {
		// The reader will report a corrupt record, so the run cannot pass.
		return appendText(b, "?")
	}
	return appendText(b, pack(text))
}

// A cursor reads fields from a record. After the first fault it gives zeros.
type cursor struct {
	rest []byte
	bad  bool
}

func (c *cursor) take(n uint64) []byte {
	if n > uint64(len(c.rest)) {
		c.rest, c.bad = nil, true
		return nil
	}
	field := c.rest[:n]
	c.rest = c.rest[n:]
	return field
}

func (c *cursor) byte() byte {
	if b := c.take(1); !c.bad {
		return b[0]
	}
	return 0
}

func (c *cursor) fixed() uint64 {
	if b := c.take(8); !c.bad {
		return binary.LittleEndian.Uint64(b)
	}
	return 0
}

func (c *cursor) number() uint64 {
	x, n := binary.Uvarint(c.rest)
	if n <= 0 || x > math.MaxInt64 {
		c.rest, c.bad = nil, true
		return 0
	}
	c.rest = c.rest[n:]
	return x
}

func (c *cursor) text() []byte { return c.take(c.number()) }

func readJSON[T any](c *cursor) (zero T) {
	text := c.text()
	if len(text) == 0 {
		return zero
	}
	v := new(T)
	text, err := unpack(text)
	c.bad = err != nil || json.Unmarshal(text, v, JSON) != nil || c.bad
	return *v
}

var readable = new(true)

// tagSets lets the cases that have the same tags share one map.
type tagSets map[string]map[string]string

func (c *cursor) tags(known tagSets) map[string]string {
	const mostKnown = 10_000
	again := *c
	n := c.number()
	for i := uint64(0); i < n && !c.bad; i++ {
		c.text()
		c.text()
	}
	if n == 0 || c.bad {
		return nil
	}
	encoded := again.rest[:len(again.rest)-len(c.rest)]
	if tags, ok := known[string(encoded)]; ok {
		return tags
	}
	tags := map[string]string{}
	for range again.number() {
		tag := string(again.text())
		tags[tag] = string(again.text())
	}
	if len(known) < mostKnown {
		known[string(encoded)] = tags
	}
	return tags
}

func (c *cursor) outcome(known tagSets) (o Outcome) {
	flags := c.byte()
	o.Status, o.Answered = Status(flags&statusMask), flags&answeredBit != 0
	if flags&fullBit != 0 {
		o.Score = 1
	} else if flags&gradedBit != 0 {
		o.Score = math.Float64frombits(c.fixed())
	}
	o.Fingerprint = Digest(c.fixed())
	o.Index, o.Trial = int(c.number()), int(c.number())
	o.LatencyMS = float64(c.number()) / 1e6
	o.Name = string(c.text())
	if flags&extraBit != 0 {
		tags := c.tags(known)
		o.Extra = readJSON[Extra](c)
		o.Tags = tags
	}
	if flags&readBit != 0 {
		o.Readable = readable
	}
	c.bad = c.bad || o.Status > Passed || CheckScore(o.Score) != nil
	return o
}

func (c *cursor) detail() (d Detail) {
	marks := c.byte()
	for i, s := range d.texts() {
		if marks&(1<<i) != 0 {
			*s = string(c.text())
		}
	}
	if marks&asExpectedBit != 0 {
		d.Actual = d.Expected
	}
	if marks&traceBit != 0 {
		read := readJSON[struct {
			Trace
			Lists
		}](c)
		d.Trace = read.Trace
		d.adopt(read.Lists)
	}
	return d
}
