package golden

import (
	"errors"
	"fmt"
	"io/fs"
	"testing"

	"github.com/golabtest/go-labtest/internal/safetext"
	"github.com/golabtest/go-labtest/internal/settings"
)

// A site is one call of an assertion or of Scorer.
type site struct {
	*options
	place  file
	id     string // the same in each run of the test
	test   string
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
	s := &site{options: o, test: tb.Name(), update: env.UpdateGoldens}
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
func (s *site) expected(f file) (string, error) {
	want, err := f.read()
	if errors.Is(err, fs.ErrNotExist) {
		return "", fmt.Errorf("%s does not exist\ncreate it: %s", f, s.command())
	}
	return want, err
}

func (s *site) command() string {
	return "LABTEST_UPDATE=1 go test -run " + safetext.Shell(s.test)
}
