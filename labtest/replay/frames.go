package replay

import (
	"bytes"
	"encoding/binary"
	"hash/crc32"
	"strings"
)

// A frame is one message of an AWS event stream, as Bedrock sends: its length,
// that of its headers, a checksum, the headers, the payload and a checksum.
type frame struct{ headers, payload []byte }

const framePrelude, frameChecksum = 12, 4

func isFrameType(contentType string) bool {
	return strings.HasPrefix(contentType, "application/vnd.amazon.eventstream")
}

// splitFrames returns the frames of a body, if it is made of whole ones.
func splitFrames(contentType string, body []byte) (frames []frame, ok bool) {
	if !isFrameType(contentType) {
		return nil, false
	}
	for len(body) >= framePrelude {
		size, headers := int64(binary.BigEndian.Uint32(body)), int64(binary.BigEndian.Uint32(body[4:]))
		if size > int64(len(body)) || framePrelude+headers+frameChecksum > size {
			return nil, false
		}
		inside := body[framePrelude : size-frameChecksum]
		frames, body = append(frames, frame{inside[:headers], inside[headers:]}), body[size:]
	}
	return frames, len(body) == 0
}

// header returns the value of a header that holds a string, or "".
func (f frame) header(name string) string {
	const stringType = 7
	label := append(append([]byte{byte(len(name))}, name...), stringType)
	_, rest, _ := bytes.Cut(f.headers, label)
	if len(rest) < 2 {
		return ""
	}
	return string(rest[2:min(2+int(binary.BigEndian.Uint16(rest)), len(rest))])
}

func (f frame) appendTo(b []byte) []byte {
	start, size := len(b), framePrelude+len(f.headers)+len(f.payload)+frameChecksum
	b = binary.BigEndian.AppendUint32(b, uint32(size))
	b = binary.BigEndian.AppendUint32(b, uint32(len(f.headers)))
	b = binary.BigEndian.AppendUint32(b, crc32.ChecksumIEEE(b[start:]))
	b = append(append(b, f.headers...), f.payload...)
	return binary.BigEndian.AppendUint32(b, crc32.ChecksumIEEE(b[start:]))
}
