package safetext

import (
	"crypto/sha256"
	"fmt"
	"regexp"
	"strings"
)

const maxStem = 64

var (
	// Two names of this form never differ in letter case alone.
	lowerName = regexp.MustCompile(`^[a-z0-9_]([a-z0-9_.-]*[a-z0-9_-])?$`)
	device    = regexp.MustCompile(`(?i)^(con|prn|aux|nul|com\d|lpt\d)(\.|$)`)
	foreign   = regexp.MustCompile(`[^A-Za-z0-9_-]+`)
)

// FileName returns one path element for name. It is valid on Linux, macOS and
// Windows, and different names give elements that differ even on a disk that
// ignores letter case. A short lower-case name stays as it is; any other is
// simplified and gets a hash after a "+".
func FileName(name string) string {
	if len(name) <= maxStem && lowerName.MatchString(name) && !device.MatchString(name) {
		return name
	}
	stem := strings.TrimLeft(foreign.ReplaceAllString(name, "_"), "-")
	sum := sha256.Sum256([]byte(name))
	return fmt.Sprintf("%s+%x", stem[:min(len(stem), maxStem)], sum[:5])
}
