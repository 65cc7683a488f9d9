package golden

import (
	"errors"
	"fmt"
	"io/fs"
	"testing"

	"github.com/golabtest/go-labtest/internal/record"
	"github.com/golabtest/go-labtest/internal/settings"
	"github.com/golabtest/go-labtest/internal/text/explain"
)

// A site is one call of an assertion or of Scorer.
type site struct {
	*options
	tb     testing.TB
	place  file
	id     string      // the same in each run of the test
	test   record.Plan // as much as a command needs
	update bool
}

func newSite(tb testing.TB, ext string, opts []Option) (*site, error) {
	o, err := newOptions(opts)
	if err != nil {
		return nil, err
	}
	if len(o.cmp) > 0 && ext == folderExt {
		return nil, errors.New("a Scorer takes no Cmp option: compare with score.Equal(options...)")
	}
	env, err := settings.Read()
	if err != nil {
		return nil, err
	}
	if env.UpdateGoldens {
		settings.DefeatCache()
	}
	s := &site{options: o, tb: tb, test: record.ThisBinary(), update: env.UpdateGoldens}
	s.test.Name = tb.Name()
	name := o.file
	if name == "" {
		name = nextName(tb, ext)
		s.id = name
	} else {
		s.id = nextName(tb, "") // counted apart, so that naming a file renumbers no other
	}
	if s.place, err = locate(name); err != nil {
		return nil, err
	}
	return s, note(s.place)
}

// expected reads a golden file, and says how to make one that is missing.
func (s *site) expected(f file, subtest string) (string, error) {
	want, err := f.read()
	if errors.Is(err, fs.ErrNotExist) {
		return "", fmt.Errorf("%s does not exist\ncreate it: %s", f, s.command(subtest))
	}
	return want, err
}

// command returns the command that updates the test's files, or only those of one case.
func (s *site) command(subtest string) string {
	return "LABTEST_UPDATE=1 " + explain.Rerun(&s.test, &record.Outcome{Name: subtest})
}
