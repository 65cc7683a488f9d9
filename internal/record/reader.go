package record

import (
	"cmp"
	"encoding/binary"
	"errors"
	"fmt"
	"hash/crc32"
	"slices"

	"github.com/go-json-experiment/json"
)

// A Reader puts runs together from the frames of one stream.
type Reader struct {
	spool *Spool
	byID  map[[idSize]byte]*Arrival
	frame []byte
	tags  tagSets

	// Arrivals holds the runs in the order of their first frames.
	Arrivals []*Arrival
}

// An Arrival is a run as far as it has been received. If its first record was
// lost, its Plan is empty until its last arrives.
type Arrival struct {
	Run   *Run
	Ended bool // its closing record came
	Lost  bool // a record is missing, repeated or corrupt

	next    uint32 // the frame that is due
	batch   []byte
	inBatch bool
}

// NewReader returns a Reader that keeps the text of cases in spool.
func NewReader(spool *Spool) *Reader {
	return &Reader{spool: spool, byID: map[[idSize]byte]*Arrival{}, tags: tagSets{}}
}

// Frame takes the value of an attribute whose key is [FrameKey], and returns
// the run that it belongs to. An error means that the frame is too damaged to
// tell.
func (r *Reader) Frame(value []byte) (*Arrival, error) {
	frame, err := frameText.AppendDecode(r.frame[:0], value)
	r.frame = frame
	if err != nil || len(frame) < headerSize ||
		binary.LittleEndian.Uint32(frame) != crc32.Checksum(frame[4:], crcTable) {
		return nil, errors.New("a record is damaged")
	}
	id := [idSize]byte(frame[4:])
	number, marks := binary.LittleEndian.Uint32(frame[4+idSize:]), frame[headerSize-1]
	a := r.byID[id]
	if a == nil {
		a = &Arrival{Run: &Run{Details: r.spool}}
		r.byID[id], r.Arrivals = a, append(r.Arrivals, a)
	}
	if number < a.next || a.Ended {
		a.Lost = true
		return a, nil
	}
	if number > a.next || len(a.batch) > MaxRecord {
		a.Lost, a.inBatch, a.batch = true, false, nil
	}
	a.next = number + 1
	if marks&firstMark != 0 {
		a.batch, a.inBatch = a.batch[:0], true
	}
	if a.inBatch {
		a.batch = append(a.batch, frame[headerSize:]...)
		if marks&lastMark != 0 {
			a.inBatch = false
			a.Lost = r.readBatch(a) != nil || a.Lost
		}
	}
	return a, nil
}

func (r *Reader) readBatch(a *Arrival) error {
	for batch := (cursor{rest: a.batch}); len(batch.rest) > 0; {
		kind := batch.byte()
		c := cursor{rest: batch.text()}
		switch {
		case batch.bad:
			return errCorrupt
		case kind == caseRecord:
			o := c.outcome(r.tags)
			if c.bad {
				return errCorrupt
			}
			r.spool.add(a.Run, o, c.rest)
		case kind == fileRecord:
			file := File{SHA256: string(c.text()), Type: string(c.text())}
			if file.Data = slices.Clone(c.rest); c.bad {
				return errCorrupt
			}
			a.Run.Media = append(a.Run.Media, file)
		case kind == startRecord || kind == endRecord:
			if kind == endRecord {
				a.Ended, a.batch = true, nil
				a.Lost = c.number() != uint64(len(a.Run.Cases)) || a.Lost
			}
			var run Run
			if err := json.Unmarshal(c.rest, &run, JSON); err != nil {
				return fmt.Errorf("%w: %w", errCorrupt, err)
			}
			a.Run.Plan, a.Run.Result = run.Plan, run.Result
		default:
			return errCorrupt
		}
	}
	return nil
}

// Sort puts the cases in dataset order, and the trials of each in theirs. Cases of
// different shards may claim one index, and then go by name.
func (r *Run) Sort() {
	// An Outcome is large, so their places are sorted, and each is then moved once.
	cases, from := r.Cases, make([]int, len(r.Cases))
	for i := range from {
		from[i] = i
	}
	slices.SortFunc(from, func(i, j int) int {
		a, b := &cases[i], &cases[j]
		if a.Index != b.Index {
			return cmp.Compare(a.Index, b.Index)
		}
		return cmp.Or(cmp.Compare(a.Name, b.Name), cmp.Compare(a.Trial, b.Trial), i-j)
	})
	for start := range cases {
		if from[start] == start {
			continue
		}
		held, i := cases[start], start
		for from[i] != start {
			next := from[i]
			cases[i], from[i], i = cases[next], i, next
		}
		cases[i], from[i] = held, i
	}
}
