package golden

import (
	"strings"
	"unicode/utf8"

	"github.com/golabtest/go-labtest/internal/text/secret"
)

// saveable returns an output as a golden file may hold it: with its secrets
// masked, unless it is not text.
func saveable(m *secret.Masker, got string) string {
	if !utf8.ValidString(got) {
		return got
	}
	return m.Mask(got)
}

// likeGolden returns an output as it is to be compared with want. A file with no
// mask in it has to be matched exactly, whatever looks like a secret there.
func likeGolden(m *secret.Masker, want, got string) string {
	if strings.Contains(want, secret.Mask) {
		return saveable(m, got)
	}
	return got
}
