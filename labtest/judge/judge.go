package judge

import (
	"context"
	"errors"
	"fmt"
	"strings"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/golabtest/go-labtest/internal/text/safetext"
	"github.com/golabtest/go-labtest/labtest/internal/reasoning"
	"github.com/golabtest/go-labtest/labtest/llm"
	"github.com/golabtest/go-labtest/labtest/media"
	"github.com/golabtest/go-labtest/labtest/score"
)

// attempts is how often one question is put to the model.
const attempts = 3

const truncated = "it was truncated at the token limit"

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
	reply := safetext.Line(safetext.Clip(e.Reply, 2000))
	return fmt.Sprintf("no verdict in %d replies: %s; the last was: %s", attempts, e.Problem, reply)
}

// judge is what the scorers of this package have in common.
type judge struct {
	name          string
	model         llm.Model
	instructions  string
	criteria      string
	needsExpected bool
	hidesExpected bool
	textOnly      bool // it compares the output with the expected one, and takes no media
	grade         func(context.Context, *judge, *material) (score.Score, error)

	structured   bool
	levels       []string // Scale
	claimsPrompt string   // Faithfulness
	traceBudget  int      // Trajectory
	misuse       error
}

func (j *judge) with(opts []Option) *judge {
	f, isFunc := j.model.(llm.Func)
	j.require(j.model != nil && (!isFunc || f != nil),
		"the model is nil: make one with llm.OpenAI, llm.Anthropic or llm.Func")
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
	if j.textOnly {
		s.Input = nil
		if len(media.Find([]any{s.Actual, s.Expected, s.Accepted})) > 0 {
			return nil, errors.New("an embedding is of text, and the case has a media file: use judge.Factual")
		}
	}
	if j.hidesExpected {
		s.NoExpected, s.Accepted = true, nil
	}
	m, err := materialOf(s)
	switch {
	case err != nil:
		return nil, err
	case j.needsExpected && len(m.references) == 0:
		return nil, errors.New("the case has no expected answer to compare with: " +
			"set Expected, name its column with labtest.Fields, or use judge.Rubric")
	}
	return m, nil
}

func (j *judge) blame(err error) error {
	if err == nil {
		return nil
	}
	return fmt.Errorf("judge.%s: %w", j.name, err)
}

// ask puts one question to the model until its reply can be read.
func ask[T any](
	ctx context.Context, j *judge, m *material, instructions string, f form[T], data ...section,
) (T, error) {
	showsSteps := j.traceBudget > 0
	fenced, tag := fence(data, showsSteps)
	files := m.filesIn(fenced)
	req := llm.Request{}.WithMedia(files...)
	req.System = systemPrompt(instructions, j.criteria, tag, f.shape) + filesNote(files)
	model := llm.Func(j.model.Generate) // which checks that the files were read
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
		reply, err := model.Generate(reasoning.Keep(ctx), req)
		if errors.Is(err, llm.ErrTruncated) {
			last = &ReplyError{reply, truncated}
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
	answer, _ := reasoning.Strip(last.Reply)
	if j.structured && last.Problem != truncated && !jsontext.Value(answer).IsValid() {
		return none, fmt.Errorf("%w; the server ignored the schema, "+
			"as llama.cpp and Ollama do on the messages API: use llm.OpenAI there", last)
	}
	return none, last
}

func blank(s string) bool { return strings.TrimSpace(s) == "" }
