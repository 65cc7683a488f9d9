package record

import (
	"bytes"
	"compress/flate"
	"io"
	"sync"
)

// Steps repeat themselves, and go test prints each byte of a record nearly three
// times. So JSON of any length is deflated, behind a byte that no JSON starts with.
const (
	packedMark = 0
	packFrom   = 1 << 10
)

// packers saves making a flate.Writer for each case, which takes a megabyte.
var packers = sync.Pool{New: func() any {
	w, _ := flate.NewWriter(nil, flate.BestSpeed) // the level is valid
	return w
}}

func pack(text []byte) []byte {
	if len(text) < packFrom {
		return text
	}
	packed, w := bytes.NewBuffer([]byte{packedMark}), packers.Get().(*flate.Writer)
	defer packers.Put(w)
	w.Reset(packed)
	_, _ = w.Write(text) // a Buffer takes all
	_ = w.Close()
	return packed.Bytes()
}

func unpack(text []byte) ([]byte, error) {
	if text[0] != packedMark {
		return text, nil
	}
	return io.ReadAll(io.LimitReader(flate.NewReader(bytes.NewReader(text[1:])), MaxRecord))
}
