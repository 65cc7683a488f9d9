package judge

import (
	"context"
	"errors"
	"fmt"
	"strings"

	"github.com/golabtest/go-labtest/internal/safetext"
	"github.com/golabtest/go-labtest/labtest/internal/reasoning"
	"github.com/golabtest/go-labtest/labtest/llm"
	"github.com/golabtest/go-labtest/labtest/score"
)

// attempts is how often one question is put to the model.
const attempts = 3

type sample = score.Sample[any, any]

// An Option configures a judge.
type Option func(*judge)

// Prompt replaces the judge's instructions. The criteria, the note that the
// graded text is data and the format of the reply are still added to them.
func Prompt(instructions string) Option {
	return func(j *judge) {
		j.instructions = instructions
		j.require(!blank(instructions), "the Prompt is empty")
	}
}

// Structured has the server hold each reply to a JSON Schema. It saves
// unreadable replies from small models, but not every server supports it.
func Structured() Option { return func(j *judge) { j.structured = true } }

// ReplyError is the error of a judge whose model gave no readable verdict.
type ReplyError struct {
	Reply   string // the last reply, whole
	Problem string // why it could not be read
}

func (e *ReplyError) Error() string {
	return fmt.Sprintf("no verdict in %d replies: %s; the last was: %s", attempts, e.Problem, safetext.Line(safetext.Clip(e.Reply, 2000)))
}

// judge is what the scorers of this package have in common.
type judge struct {
	name          string
	model         llm.Model
	instructions  string
	criteria      string
	needsExpected bool
	grade         func(context.Context, *judge, *material) (score.Score, error)

	structured   bool
	levels       []string // Scale
	claimsPrompt string   // Faithfulness
	misuse       error
}

func (j *judge) with(opts []Option) *judge {
	f, isFunc := j.model.(llm.Func)
	j.require(j.model != nil && (!isFunc || f != nil), "the model is nil: make one with llm.OpenAI, llm.Anthropic or llm.Func")
	for _, opt := range opts {
		opt(j)
	}
	return j
}

func (j *judge) withCriteria(criteria string, opts []Option) *judge {
	j.criteria = strings.TrimSpace(criteria)
	j.require(j.criteria != "", "the criteria are empty: say what a good answer does")
	return j.with(opts)
}

func (j *judge) require(ok bool, problem string) {
	if !ok && j.misuse == nil {
		j.misuse = errors.New(problem)
	}
}

// Check implements [score.Checker].
func (j *judge) Check(_ context.Context, s sample) error {
	_, err := j.prepare(s)
	return j.blame(err)
}

// Score implements [score.Scorer].
func (j *judge) Score(ctx context.Context, s sample) (score.Score, error) {
	m, err := j.prepare(s)
	if err != nil {
		return score.Score{}, j.blame(err)
	}
	got, err := j.grade(ctx, j, m)
	if err != nil {
		return score.Score{}, j.blame(err)
	}
	return got, nil
}

func (j *judge) prepare(s sample) (*material, error) {
	if j.misuse != nil {
		return nil, j.misuse
	}
	m, err := materialOf(s)
	if err == nil && j.needsExpected && len(m.references) == 0 {
		err = errors.New("the case has no expected answer to compare with: set Expected, name its column with labtest.Fields, or use judge.Rubric")
	}
	return m, err
}

func (j *judge) blame(err error) error {
	if err == nil {
		return nil
	}
	return fmt.Errorf("judge.%s: %w", j.name, err)
}

// ask puts one question to the model until its reply can be read.
func ask[T any](ctx context.Context, j *judge, instructions string, f form[T], data ...section) (T, error) {
	fenced, tag := fence(data)
	req := llm.Request{System: systemPrompt(instructions, j.criteria, tag, f.shape)}
	if j.structured {
		req.Schema = f.schema
	}
	var none T
	var last *ReplyError
	for attempt := 1; attempt <= attempts; attempt++ {
		text := fenced
		if last != nil {
			// The same request would get the same reply, from a cache or at temperature 0.
			text += fmt.Sprintf(retryNote, attempt, last.Problem, f.shape)
		}
		req.Messages = []llm.Message{{Role: llm.User, Text: text}}
		reply, err := j.model.Generate(reasoning.Keep(ctx), req)
		if errors.Is(err, llm.ErrTruncated) {
			last = &ReplyError{reply, "it was truncated at the token limit"}
			continue
		}
		if err != nil {
			return none, err
		}
		got, err := f.find(reply, fenced)
		if err == nil {
			return got, nil
		}
		last = &ReplyError{reply, err.Error()}
	}
	return none, last
}

func blank(s string) bool { return strings.TrimSpace(s) == "" }
