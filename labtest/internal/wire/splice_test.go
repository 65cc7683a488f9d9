package wire_test

import (
	"encoding/json"
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/golabtest/go-labtest/internal/text/secret"
	"github.com/golabtest/go-labtest/labtest/internal/wire"
)

const key = "sk-sk-1234/abcd"

func TestSplicerHoldsOnlyWhatMayStartAKey(t *testing.T) {
	s := wire.NewSplicer(secret.Values{key})
	assert.Len(t, s.Add(`{"text":"Yes"}`), 1)
	assert.Empty(t, s.Add(`{"text":" a desk-"}`))
	assert.Len(t, s.Add(`{"text":"top"}`), 2)
}

// FuzzSplicer streams a text that is cut at each bar.
func FuzzSplicer(f *testing.F) {
	for _, text := range []string{"a|b", "s|k|-sk|-sk-12|34/abcd|!", "sk-sk-1|234/abcds|k-sk-1234/a||bcd",
		"\"|\\|sk-"} {
		f.Add(text)
	}
	f.Fuzz(func(t *testing.T, text string) {
		text = strings.ToValidUTF8(text, "")
		s, pieces := wire.NewSplicer(secret.Values{key}), strings.Split(text, "|")
		var events []string
		for _, piece := range pieces {
			quoted, err := json.Marshal(piece)
			require.NoError(t, err)
			events = append(events, s.Add(fmt.Sprintf(`{"text":%s}`, quoted))...)
		}
		events = append(events, s.Flush()...)
		require.Len(t, events, len(pieces))
		var got strings.Builder
		for _, e := range events {
			var v struct{ Text string }
			require.NoError(t, json.Unmarshal([]byte(e), &v))
			got.WriteString(v.Text)
		}
		assert.NotContains(t, got.String(), key)
		if whole := strings.Join(pieces, ""); !strings.Contains(whole, key) {
			assert.Equal(t, whole, got.String())
		}
	})
}
