package golden

import (
	"fmt"
	"io/fs"
	"path"
	"path/filepath"
	"regexp"

	"github.com/google/go-cmp/cmp"
)

// An Option changes where an output is kept or how it is compared.
type Option func(*options) error

type options struct {
	file      string // within testdata, slash-separated
	scrubbers []func(string) string
	cmp       []cmp.Option
}

func newOptions(opts []Option) (*options, error) {
	o := new(options)
	for _, opt := range opts {
		if opt == nil {
			continue
		}
		if err := opt(o); err != nil {
			return nil, err
		}
	}
	return o, nil
}

func (o *options) scrub(text string) string {
	for _, scrubber := range o.scrubbers {
		text = scrubber(text)
	}
	return text
}

// File keeps the output in testdata/name, where gotest.tools/v3/golden looks for
// it too. For a [Scorer], name is the folder that holds the cases' files.
func File(name string) Option {
	return func(o *options) error {
		o.file = path.Clean(filepath.ToSlash(name))
		if !fs.ValidPath(o.file) || !filepath.IsLocal(name) || o.file == "." {
			return fmt.Errorf(
				`File(%q) is not inside testdata: give a path within it, such as "replies/refund.golden"`, name)
		}
		return nil
	}
}

// Cmp gives [Value] options of go-cmp, such as cmpopts.EquateApprox or
// cmpopts.IgnoreFields.
func Cmp(opts ...cmp.Option) Option {
	return func(o *options) error {
		o.cmp = append(o.cmp, opts...)
		return nil
	}
}

// Scrub replaces each match of a regular expression in the output before it is
// compared or saved. In mask, ${1} stands for the first group. For a value, the
// output is its indented JSON. Scrubbers run in the order given.
func Scrub(pattern, mask string) Option {
	re, err := regexp.Compile(pattern)
	if err != nil {
		return func(*options) error { return fmt.Errorf("Scrub(%q): %w", pattern, err) }
	}
	return ScrubFunc(func(text string) string { return re.ReplaceAllString(text, mask) })
}

// ScrubFunc is [Scrub] with a function of your own.
func ScrubFunc(scrub func(string) string) Option {
	return func(o *options) error {
		if scrub == nil {
			return fmt.Errorf("ScrubFunc(nil): pass a func(string) string")
		}
		o.scrubbers = append(o.scrubbers, scrub)
		return nil
	}
}

// ScrubTimes replaces each date with a time of day, as RFC 3339 or
// [time.Time.String] writes it, with 2000-01-01T00:00:00Z. That mask is itself a
// time, so a scrubbed value still decodes into its type.
func ScrubTimes() Option {
	const (
		clock = `\d{4}-\d\d-\d\d[T ]\d\d:\d\d(:\d\d(\.\d+)?)?`
		zone  = `(Z|[+-]\d\d:?\d\d| [+-]\d{4}( [A-Z]{3,5}\b| [+-]\d{2,4})?( m=[+-]\d+\.\d+)?)?`
	)
	return Scrub(clock+zone, "2000-01-01T00:00:00Z")
}

// ScrubUUIDs replaces each UUID with 00000000-0000-4000-8000-000000000000.
func ScrubUUIDs() Option {
	return Scrub(`[[:xdigit:]]{8}(-[[:xdigit:]]{4}){3}-[[:xdigit:]]{12}`, "00000000-0000-4000-8000-000000000000")
}
