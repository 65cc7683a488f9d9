package golden

import (
	"context"
	"errors"
	"fmt"
	"path"
	"reflect"
	"strings"
	"sync"
	"testing"

	"github.com/golabtest/go-labtest/internal/call/scope"
	"github.com/golabtest/go-labtest/internal/text/safetext"
	"github.com/golabtest/go-labtest/internal/text/secret"
	"github.com/golabtest/go-labtest/labtest/media"
	"github.com/golabtest/go-labtest/labtest/score"
)

// Scorer returns a scorer that takes each case's expected output from a golden
// file, in place of the dataset's, and leaves the comparison to compare. A nil
// compare is score.Exact for text and score.Equal for other types.
//
// Text is kept as it is and compared without its final newlines. Any other output
// is kept as JSON, and compare gets it and the golden decoded from JSON alike.
//
// A missing file stops the eval before the first agent call. An update saves the
// first trial's output of each case that ran and gave one, without calling
// compare, and makes the run inconclusive, since nothing was compared.
func Scorer(tb testing.TB, compare score.Scorer, opts ...Option) score.Scorer {
	tb.Helper()
	s, err := newSite(tb, folderExt, opts)
	if err != nil {
		tb.Fatalf("golden: %s", safetext.Block(err.Error()))
	}
	return &scorer{site: s, compare: compare, masker: secret.NewMasker()}
}

type sample = score.Sample[any, any]

type scorer struct {
	*site
	compare score.Scorer
	masker  *secret.Masker
	checked sync.Map // from a file to what Check read, so that each eval reads it once
	saved   sync.Map // from a file to the output that an update accepted
}

// Check implements [score.Checker].
func (s *scorer) Check(ctx context.Context, c sample) error {
	err := s.check(ctx, c)
	ledger.Lock()
	defer ledger.Unlock()
	useOf(s.place).listed = err == nil
	return err
}

func (s *scorer) check(ctx context.Context, c sample) error {
	f, err := s.fileOf(ctx, c)
	if err != nil {
		return err
	}
	if s.update {
		// This lets compare declare its metrics. Its objections have to wait for
		// an output, as there may be no golden yet.
		_ = score.Check(ctx, s.inner(c.Actual), expecting(c, c.Actual))
		return nil
	}
	call := scope.From(ctx)
	want, err := s.expected(f, call.Place().Subtest)
	if err != nil {
		if call.Place().Subtest != "" {
			err = fmt.Errorf("%w\nor for every case: %s", err, s.command(""))
		}
		return err
	}
	expected, err := f.revive(want, c.Actual)
	switch {
	case err != nil && c.Actual == nil:
		expected = plain(want) // an output of an interface type may be text
	case err != nil:
		return s.unusable(ctx, f, err)
	}
	s.checked.Store(f, want)
	scope.Declare(ctx, func(d *scope.Declared) { d.Expected = expected })
	return score.Check(ctx, s.inner(c.Actual), expecting(c, expected))
}

// Score implements [score.Scorer].
func (s *scorer) Score(ctx context.Context, c sample) (score.Score, error) {
	f, err := s.fileOf(ctx, c)
	if err != nil {
		return score.Score{}, err
	}
	got, err := s.render(c.Actual)
	if err != nil {
		return score.Score{}, err
	}
	if c.Actual, err = f.revive(got, c.Actual); err != nil {
		return score.Score{}, fmt.Errorf("cannot keep the output as JSON: %w", err)
	}
	if s.update {
		if err := s.accept(ctx, f, c, saveable(s.masker, got)); err != nil {
			return score.Score{}, err
		}
		return score.Score{Value: 1, Reason: "accepted as " + f.String()}, nil
	}

	want, err := s.recall(ctx, f)
	if err != nil {
		return score.Score{}, err
	}
	expected, err := f.revive(want, c.Actual)
	if masked := likeGolden(s.masker, want, got); err == nil && masked != got {
		got = masked
		c.Actual, err = f.revive(got, c.Actual)
	}
	if err != nil {
		return score.Score{}, s.unusable(ctx, f, err)
	}
	result, err := s.inner(c.Actual).Score(ctx, expecting(c, expected))
	if err == nil && result.Value < 1 {
		result.Reason = s.explain(ctx, f, result.Reason, trimmed(want), trimmed(got))
	}
	result.Expected = expected
	return result, err
}

func (s *scorer) recall(ctx context.Context, f file) (string, error) {
	if want, ok := s.checked.Load(f); ok {
		return want.(string), nil
	}
	return s.expected(f, scope.From(ctx).Place().Subtest)
}

func (s *scorer) explain(ctx context.Context, f file, reason, want, got string) string {
	lines := []string{reason, "golden: " + f.String()}
	// A report shows both texts, which is enough for one line.
	if want != got && s.compare != nil && strings.Contains(want, "\n") {
		lines = append(lines, diffLines(want+"\n", got+"\n"))
	}
	lines = append(lines, "accept it: "+s.command(scope.From(ctx).Place().Subtest))
	return strings.TrimSpace(strings.Join(lines, "\n"))
}

func (s *scorer) accept(ctx context.Context, f file, c sample, got string) error {
	if err := score.Check(ctx, s.inner(c.Actual), expecting(c, c.Actual)); err != nil {
		return fmt.Errorf("the output cannot serve as a golden: %w", err)
	}
	if s.compare != nil {
		scope.Unfinished.Add(1) // if compare is a judge, its recordings are unused but not stale
	}
	call := scope.From(ctx)
	update := func() error {
		if call.Place().Trial > 0 {
			return nil
		}
		return s.save(ctx, f, got, media.Find(c.Actual))
	}
	if call == nil {
		return update()
	}
	// Another scorer of the call may still fail, and then nothing is accepted.
	call.Note(func(n *scope.Notes) { n.Updates = append(n.Updates, update) })
	return nil
}

func (s *scorer) save(ctx context.Context, f file, got string, files []media.File) error {
	old, unread := f.read()
	if err := context.Cause(ctx); err != nil {
		return err // the case already counts as an error
	}
	if earlier, again := s.saved.LoadOrStore(f, got); again && earlier != got {
		return fmt.Errorf("%s has just accepted another output: give each eval a golden.Scorer of its own", f)
	}
	if err := reserve(f, s.id, got); err != nil {
		return err
	}
	if err := f.attach(files, old, got); err != nil || unread == nil && trimmed(old) == trimmed(got) {
		return err
	}
	if err := f.write(got); err != nil {
		return err
	}
	announce(s.tb, f.String())
	return nil
}

func (s *scorer) fileOf(ctx context.Context, c sample) (file, error) {
	switch {
	case s.update && scope.From(ctx).Place().Agents > 1:
		return file{}, errors.New("cannot update golden files from several agents: " +
			"update them in an Eval of one agent, and give both scorers the same golden.File")
	case c.Name == "":
		return file{}, errors.New("golden.Scorer needs the name of a case: use it in an eval, or call golden.Assert")
	}
	f := file{s.place.root, path.Join(s.place.name, safetext.FileName(c.Name)+fileExt)}
	return f, note(f)
}

func (s *scorer) unusable(ctx context.Context, f file, why error) error {
	return fmt.Errorf("cannot use %s: %w\nreplace it: %s", f, why, s.command(scope.From(ctx).Place().Subtest))
}

func (s *scorer) inner(output any) score.Scorer {
	switch {
	case s.compare != nil:
		return s.compare
	case isText(output):
		return score.Exact()
	}
	return score.Equal()
}

func (s *scorer) render(output any) (string, error) {
	if isText(output) {
		return s.scrub(reflect.ValueOf(output).String()), nil
	}
	return encode(output, s.options)
}

// revive returns the content of a golden file as a value of the type of like.
func (f file) revive(content string, like any) (any, error) {
	if isText(like) {
		return reflect.ValueOf(trimmed(content)).Convert(reflect.TypeOf(like)).Interface(), nil
	}
	content = plain(content)
	v, err := decode(content, like)
	if err == nil || !reference.MatchString(content) {
		return v, err
	}
	expanded, err := f.withBytes(content, like)
	if err != nil {
		return nil, err
	}
	return decodeFrom(expanded, content, like)
}

func isText(output any) bool { return reflect.ValueOf(output).Kind() == reflect.String }

// trimmed also drops final newlines, which editors add and which mean nothing in
// an answer.
func trimmed(content string) string { return strings.TrimRight(plain(content), "\n") }

func expecting(c sample, expected any) sample {
	c.Expected, c.Accepted, c.NoExpected = expected, nil, false
	return c
}
