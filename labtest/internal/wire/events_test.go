package wire_test

import (
	"errors"
	"io"
	"strings"
	"testing"
	"testing/iotest"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/golabtest/go-labtest/labtest/internal/wire"
)

func readAll(t *testing.T, r io.Reader) (parsed []string, raw string) {
	for events := wire.NewEvents(r); ; {
		e, err := events.Next()
		if errors.Is(err, io.EOF) {
			return parsed, raw
		}
		require.NoError(t, err)
		parsed, raw = append(parsed, e.Name+"="+string(e.Data)), raw+string(e.Raw)
	}
}

const stream = "\uFEFFevent: a\r\ndata: 1\r\ndata:  2\r\n\r\n: comment\n\nid: 7\ndata:x:y\n\ndata: last"

func TestEvents(t *testing.T) {
	parsed, _ := readAll(t, strings.NewReader(stream))
	assert.Equal(t, []string{"a=1\n 2", "=", "=x:y", "=last"}, parsed)
}

func FuzzEvents(f *testing.F) {
	f.Add(stream)
	f.Fuzz(func(t *testing.T, text string) {
		parsed, raw := readAll(t, strings.NewReader(text))
		assert.Equal(t, text, raw, "no byte is lost")
		slowly, _ := readAll(t, iotest.OneByteReader(strings.NewReader(text)))
		assert.Equal(t, parsed, slowly)
	})
}
