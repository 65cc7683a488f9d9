package judge

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/golabtest/go-labtest/labtest/internal/rawdata"
	"github.com/golabtest/go-labtest/labtest/llm"
	"github.com/golabtest/go-labtest/labtest/score"
)

// Faithfulness scores the share of the output's claims that the documents
// reported with trace.Retrieved support. It asks twice: for the claims, and
// then for a verdict on each.
//
// An output that makes no claim scores 0, or an agent that said nothing would
// be perfect. A trace with no document text is an error.
func Faithfulness(model llm.Model, opts ...Option) score.Scorer {
	j := &judge{
		name: "Faithfulness", model: model, instructions: supportPrompt,
		claimsPrompt: claimsPrompt, hidesExpected: true, grade: gradeClaims,
	}
	return j.with(opts)
}

// ClaimsPrompt replaces the instructions by which [Faithfulness] lists the
// claims. [Prompt] replaces those by which it checks them.
func ClaimsPrompt(instructions string) Option {
	return func(j *judge) {
		j.require(j.claimsPrompt != "", "ClaimsPrompt is an option of judge.Faithfulness only")
		j.require(!blank(instructions), "the ClaimsPrompt is empty")
		j.claimsPrompt = instructions
	}
}

func gradeClaims(ctx context.Context, j *judge, m *material) (score.Score, error) {
	var documents []string
	for _, d := range m.trace.Documents {
		if !blank(d.Text) {
			documents = append(documents, d.Text)
		}
	}
	if len(documents) == 0 {
		return score.Score{}, errors.New("the trace holds no document text: " +
			"have the agent call trace.Retrieved, with each Text and the context that it was given")
	}
	if err := rawdata.Check(documents); err != nil {
		return score.Score{}, fmt.Errorf("a retrieved document %w", err)
	}
	// Concurrent searches report in any order, which would not replay.
	slices.Sort(documents)
	var data []section
	for _, text := range slices.Compact(documents) {
		data = append(data, section{"document", text})
	}

	var claims []string
	if !blank(m.output) {
		var err error
		if claims, err = ask(ctx, j, m, j.claimsPrompt, claimsForm, m.exchange()...); err != nil {
			return score.Score{}, err
		}
	}
	if len(claims) == 0 {
		return score.Score{Reason: "the output makes no claim that could be checked"}, nil
	}
	for i, claim := range claims {
		data = append(data, section{fmt.Sprint("claim-", i+1), claim})
	}
	verdicts, err := ask(ctx, j, m, j.instructions, supportForm(len(claims)), data...)
	if err != nil {
		return score.Score{}, err
	}

	var unsupported []string
	for i, v := range verdicts {
		if !*v.Supported {
			unsupported = append(unsupported, explained(fmt.Sprintf("not %q", claims[i]), v.Reason))
		}
	}
	supported := len(claims) - len(unsupported)
	finding := fmt.Sprintf("the documents support %d of %d claims", supported, len(claims))
	return score.Score{
		Value:  float64(supported) / float64(len(claims)),
		Reason: strings.Join(append([]string{finding}, unsupported...), "; "),
	}, nil
}

var claimsForm = form[[]string]{
	key:    "claims",
	shape:  `{"claims": [<each claim as a string; none if there is none>]}`,
	schema: objectSchema("claims", arraySchema(stringSchema)),
	agree:  slices.Equal[[]string],
	read: func(object string) ([]string, error) {
		claims, ok := field[[]string](object, "claims")
		if !ok || claims == nil || slices.ContainsFunc(claims, blank) {
			return nil, errors.New(`"claims" must be a list of sentences`)
		}
		return claims, nil
	},
}

type support struct {
	Claim     int    `json:"claim"`
	Reason    string `json:"reason"`
	Supported *bool  `json:"supported"`
}

func supportForm(claims int) form[[]support] {
	return form[[]support]{
		key: "verdicts",
		shape: fmt.Sprintf(`{"verdicts": [{"claim": <its number, from 1 to %d>, "reason": `+
			`"<one sentence>", "supported": <true or false>}, ...]}`, claims),
		schema: objectSchema("verdicts", arraySchema(
			objectSchema("claim", integerSchema, "reason", stringSchema, "supported", booleanSchema))),
		agree: func(a, b []support) bool {
			return slices.EqualFunc(a, b, func(x, y support) bool { return *x.Supported == *y.Supported })
		},
		read: func(object string) ([]support, error) {
			malformed := fmt.Errorf(`each of the "verdicts" needs its own "claim" from 1 to %d, `+
				`and "supported" as true or false`, claims)
			verdicts, ok := field[[]support](object, "verdicts")
			if !ok {
				return nil, malformed
			}
			if len(verdicts) != claims {
				return nil, fmt.Errorf("the number of verdicts is %d, and of claims %d", len(verdicts), claims)
			}
			slices.SortFunc(verdicts, func(a, b support) int { return cmp.Compare(a.Claim, b.Claim) })
			for i, s := range verdicts {
				if s.Claim != i+1 || s.Supported == nil {
					return nil, malformed
				}
			}
			return verdicts, nil
		},
	}
}
