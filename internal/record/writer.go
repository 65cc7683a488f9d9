package record

import (
	"encoding/base64"
	"encoding/binary"
	"fmt"
	"hash/crc32"
	"math/rand/v2"
	"sync"

	"github.com/go-json-experiment/json"
)

// The keys of labtest's test attributes. The number is the format's version.
const (
	KeyPrefix = "labtest."
	// FrameKey carries a piece of a run; see [Writer].
	FrameKey = KeyPrefix + "2"
	// FrameKey1 is that of version 1, whose records version 2 only adds to.
	FrameKey1 = KeyPrefix + "1"
	// UndecidedKey says that its test had not failed when it ended, and is
	// about to fail only because a run of its own was inconclusive.
	UndecidedKey = KeyPrefix + "1.undecided"
)

const (
	// attrLimit is the most that a test's name and an attribute's key and value
	// may come to, less a margin. A longer attribute vanishes without a word.
	attrLimit = 4000
	// MaxTestName is the longest name of a test that leaves room for frames.
	MaxTestName = 3000
	// MaxRecord is the size of the largest record that a reader accepts.
	MaxRecord = 1 << 30

	idSize     = 8
	headerSize = 4 + idSize + 4 + 1 // checksum, run id, sequence number, marks

	firstMark = 1 // the frame starts a batch of records
	lastMark  = 2 // the frame ends one

	startRecord = 'S' // the run as planned, as JSON
	caseRecord  = 'C' // an outcome and its detail
	fileRecord  = 'F' // a file's hash, type and data, before the first case that has it
	endRecord   = 'E' // the number of case records, and the finished run as JSON
)

var (
	frameText = base64.RawStdEncoding
	crcTable  = crc32.MakeTable(crc32.Castagnoli)
)

// A Writer sends one run as test attributes. Records are gathered into batches,
// and a batch is cut into as many frames as it needs. Each frame is numbered
// and has a checksum, so that a [Reader] notices any loss and picks up again at
// the next batch. A Writer is safe for concurrent use.
type Writer struct {
	// Sent may be replaced, before the first case, to share it with other Writers.
	Sent *SentFiles

	attr func(key, value string)
	room int // bytes of a batch that fit one frame

	mu      sync.Mutex
	id      [idSize]byte
	frames  uint32
	cases   uint64
	files   map[string]bool // that this run has named
	batch   []byte
	scratch []byte

	frame, text [attrLimit]byte
}

// NewWriter announces a run through attr, which is the Attr method of the test
// that the run names.
func NewWriter(r *Run, attr func(key, value string)) (*Writer, error) {
	if len(r.Name) > MaxTestName {
		return nil, fmt.Errorf("the test's name has %d bytes, and go test -json loses results past %d: shorten it",
			len(r.Name), MaxTestName)
	}
	w := &Writer{Sent: new(SentFiles), attr: attr, files: map[string]bool{}}
	w.room = frameText.DecodedLen(attrLimit-len(r.Name)-len(FrameKey)) - headerSize
	binary.LittleEndian.PutUint64(w.id[:], rand.Uint64())
	return w, w.sendRun(startRecord, nil, r)
}

// Case adds a finished case, with the files that it refers to. It is sent when its
// batch fills or is flushed.
func (w *Writer) Case(c *Case, files ...File) {
	w.mu.Lock()
	defer w.mu.Unlock()
	for _, f := range files {
		if !w.files[f.SHA256] {
			w.files[f.SHA256] = true
			w.add(fileRecord, append(appendText(appendText(nil, f.SHA256), f.Type), w.Sent.Once(f).Data...))
		}
	}
	w.scratch = appendDetail(appendOutcome(w.scratch[:0], &c.Outcome), &c.Detail)
	w.cases++
	w.add(caseRecord, w.scratch)
}

// Flush sends the cases that are waiting.
func (w *Writer) Flush() {
	w.mu.Lock()
	defer w.mu.Unlock()
	w.flush()
}

// Close sends the finished run.
func (w *Writer) Close(r *Run) error {
	w.mu.Lock()
	defer w.mu.Unlock()
	return w.sendRun(endRecord, binary.AppendUvarint(nil, w.cases), r)
}

func (w *Writer) sendRun(kind byte, prefix []byte, r *Run) error {
	text, err := json.Marshal(r, JSON)
	if err != nil {
		return fmt.Errorf("cannot record the run: %w", err)
	}
	w.add(kind, append(prefix, text...))
	w.flush()
	return nil
}

func (w *Writer) add(kind byte, record []byte) {
	if len(w.batch)+1+binary.MaxVarintLen32+len(record) > w.room {
		w.flush()
	}
	w.batch = appendText(append(w.batch, kind), record)
}

func (w *Writer) flush() {
	marks := byte(firstMark)
	for rest := w.batch; len(rest) > 0; marks = 0 {
		n := min(len(rest), w.room)
		if n == len(rest) {
			marks |= lastMark
		}
		frame := binary.LittleEndian.AppendUint32(append(w.frame[:4], w.id[:]...), w.frames)
		frame = append(append(frame, marks), rest[:n]...)
		binary.LittleEndian.PutUint32(frame, crc32.Checksum(frame[4:], crcTable))
		w.attr(FrameKey, string(frameText.AppendEncode(w.text[:0], frame)))
		w.frames++
		rest = rest[n:]
	}
	w.batch = w.batch[:0]
}
